format: 1
about: A wagon stands so near a wall that the node under it is closed. Its search starts from the next one.
map: |
  ###############
  #......#......#
  #......#......#
  #......#......#
  #......#......#
  #......#......#
  #......#......#
  #.............#
  #.............#
  #.............#
  ###############
unit_types:
  wagon: {radius: 0.7, speed: 1.5}
groups:
  wagon: {type: wagon, at: [[1.72, 2.5]]}
script:
  - {group: wagon, move: [11.5, 2.5]}
duration: 15
expect:
  - {group: wagon, settle: [11, 2, 1, 1], by: 12}
tags: [search]
