format: 1
about: Five peers on bad wifi. Two players build the same tower, and then the host and one more are cut off for good.
map: |
  ####################
  #..................#
  #..................#
  #.....########.....#
  #.....########.....#
  #..................#
  #..................#
  ####################
groups:
  scouts: {type: cavalry, count: 4, area: [1.5, 1.5, 2, 5]}
  relief: {type: cavalry, count: 2, area: [1.5, 5.5, 2, 1], time: 6}
script:
  - {group: scouts, move: [17, 4]}
  - {group: relief, move: [16, 6], time: 6}             # by then it is the new host's to send
duration: 16
expect:
  - {group: scouts, reach: [14, 1, 5, 6], by: 14}
  - {group: relief, reach: [14, 1, 5, 6], by: 16}
network:
  peers: 5
  arrangement: server
  condition: wifi
  events:
    - {time: 1, peer: 3, build: {tower: [18, 1, 1, 1]}}
    - {time: 1, peer: 4, build: {tower: [18, 1, 1, 1]}}
    - {time: 4, partition: [1, 5]}
tags: [network]
