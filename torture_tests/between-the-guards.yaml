format: 1
about: Two guards leave room to pass between them, although between them they touch every tile of the gap.
map: |
  #####################
  #.........#.........#
  #.........#.........#
  #.........#.........#
  #.........#.........#
  #...................#
  #...................#
  #.........#.........#
  #.........#.........#
  #.........#.........#
  #.........#.........#
  #.........#.........#
  #####################
groups:
  guards: {type: swordsman, player: 2, at: [[10.5, 5.3], [10.5, 6.7]]}
  runner: {type: swordsman, at: [[3.5, 2.5]]}
script:
  - {group: runner, move: [17.5, 2.5]}
duration: 25
expect:
  - {group: runner, settle: [17, 2, 1, 1], by: 18}
tags: [avoidance]
