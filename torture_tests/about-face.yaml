format: 1
about: Two riders turn back. The one with a turn rate must come about before it can go.
map: |
  #################
  #...............#
  #...............#
  #...............#
  #...............#
  #...............#
  #################
overlays: [motion]
unit_types:
  chariot: {radius: 0.4, speed: 2, turn_rate: 60}
groups:
  rider: {type: cavalry, at: [[8.5, 2]]}
  chariot: {type: chariot, at: [[8.5, 5]]}
script:
  - {group: rider, move: [1.5, 3]}
  - {group: chariot, move: [1.5, 5]}
duration: 10
expect:
  - {group: rider, settle: [1, 2.5, 1, 1], by: 4}
  - {group: chariot, settle: [1, 4.5, 1, 1], by: 7}
tags: [steering]
