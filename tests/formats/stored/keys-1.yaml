# The keys that you have changed in pathviz.
format: 1
timeline.play: F9  # as in my other debugger
timeline.step: Ctrl+Shift+Period
camera.fit: G
orders.stop: none
tools.probe: 7
