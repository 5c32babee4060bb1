format: 1
about: Watch the rings. Under de nobody makes way, so the watchdog steps in. Above it finds a detour. Below there is none, so it tries random steps and then shoves free.
map: |
  #######################
  #.........###.........#
  #.....................#
  #.........###.........#
  #.........###.........#
  #.........###.........#
  #.........###.........#
  #.....................#
  #.........###.........#
  #######################
  #.........###.........#
  #.........###.........#
  #.........###.........#
  #.....................#
  #.........###.........#
  #.........###.........#
  #######################
preset: de
params: {watchdog: 2, stuck_limit: 6}  # sooner than usual, for a short wait
overlays: [watchdog, waiting]
groups:
  idlers: {type: swordsman, at: [[11.5, 2.5], [11.5, 13.5]]}
  upper: {type: cavalry, at: [[3.5, 2.5]]}
  lower: {type: cavalry, at: [[3.5, 13.5]]}
script:
  - {group: upper, move: [19.5, 2.5]}
  - {group: lower, move: [19.5, 13.5]}
duration: 45
expect:
  - {group: upper, settle: [19, 2, 1, 1], by: 20}
  - {group: lower, settle: [19, 13, 1, 1], by: 35}
tags: [demo, blocking]
