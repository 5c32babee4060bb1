format: 1
about: The rings are what peer 2 sees when it is sent state. It predicts its own order at 3 s, and at 12 s the server leaves.
map: |
  ############################################
  #..........................................#
  #..........................................#
  #..........................................#
  #.............####............####.........#
  #.............####............####.........#
  #.............####............####.........#
  #..........................................#
  #..........................................#
  #..........................................#
  #..........................................#
  #..........................................#
  ############################################
groups:
  near: {type: cavalry, count: 2, area: [9, 1.5, 3, 1]}
  far: {type: cavalry, count: 2, area: [28, 8.5, 3, 2]}
  own: {type: swordsman, player: 2, count: 4, area: [2, 8.5, 3, 3]}
script:
  - {group: near, patrol: [[21.5, 2.5], [21.5, 7.5], [10.5, 7.5], [10.5, 2.5]]}
  - {group: far, patrol: [[40.5, 9.5], [40.5, 2.5], [27.5, 2.5], [27.5, 9.5]]}
duration: 18
expect:
  - {group: own, reach: [10, 8, 6, 4], by: 17}
network:
  peers: 3
  arrangement: server
  condition: overseas
  remote: {client: 2}
  events:
    - {time: 3, peer: 2, group: own, move: [13, 10.5]}
    - {time: 12, peer: 1, leave: true}
tags: [network]
