format: 1
about: A gate lets its owners through. Their enemies have to go the long way round.
map: |
  #######################
  #..........#..........#
  #..........#..........#
  #.....................#
  #.....................#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #.....................#
  #.....................#
  #######################
buildings:
  gate: {rect: [11, 3, 1, 2], passable_by: [1]}
groups:
  owners: {type: swordsman, count: 6, area: [2, 1, 4, 3]}
  raiders: {type: swordsman, player: 2, count: 6, area: [2, 5, 4, 3]}
script:
  - {group: owners, move: [19.5, 2.5]}
  - {group: raiders, move: [19.5, 7.5]}
duration: 40
expect:
  - {group: owners, settle: [17, 1, 5, 4], by: 19}
  - {group: raiders, avoid: [11, 3, 1, 2]}
  - {group: raiders, settle: [17, 5, 5, 5], by: 30}
tags: [buildings]
