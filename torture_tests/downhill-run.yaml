format: 1
about: A rider gathers speed down a long slope, and loses it on the level.
map: |
  ########################
  #......................#
  #......................#
  #......................#
  ########################
heights: |
  999998765432100000000000
  999998765432100000000000
  999998765432100000000000
  999998765432100000000000
  999998765432100000000000
height_step: 1
overlays: [pace]
groups:
  rider: {type: cavalry, at: [[1.5, 2.5]]}
script:
  - {group: rider, move: [22.5, 2.5]}
duration: 12
expect:
  - {group: rider, reach: [22, 2, 1, 1], by: 9.8}
tags: [steering]
