format: 1
about: Watch the seconds. The upper guard leaves after 20 s, and those who waited go on. The lower one takes 40 s. After 45 s of waiting, his visitors would give up.
map: |
  #######################
  #..........#..........#
  #..........#..........#
  #.....................#
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #######################
  #..........#..........#
  #..........#..........#
  #..........#..........#
  #.....................#
  #..........#..........#
  #..........#..........#
  #######################
overlays: [waiting]
groups:
  upper guard: {type: swordsman, player: 2, at: [[11.5, 3.5]]}
  lower guard: {type: swordsman, player: 2, at: [[11.5, 11.5]]}
  upper: {type: swordsman, count: 5, area: [2, 1, 4, 5]}
  lower: {type: swordsman, count: 5, area: [2, 9, 4, 5]}
script:
  - {group: upper, move: [19.5, 3.5]}
  - {group: lower, move: [19.5, 11.5]}
  - {group: upper guard, move: [13.5, 1.5], time: 20}
  - {group: lower guard, move: [13.5, 9.5], time: 40}
duration: 65
expect:
  - {group: upper, settle: [17, 1, 5, 6], by: 36}
  - {group: lower, settle: [17, 8, 5, 6], by: 56}
tags: [demo, blocking]
