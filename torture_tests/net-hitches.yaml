format: 1
about: Four peers in lockstep, with one hitch of each kind. Click one in the Hitches panel to see its packets.
map: |
  ############################
  #............##............#
  #............##............#
  #............##............#
  #..........................#
  #..........................#
  #............##............#
  #............##............#
  #............##............#
  ############################
groups:
  west: {type: cavalry, count: 6, area: [2, 2, 4, 6]}
  east: {type: cavalry, player: 2, count: 3, area: [22, 1.5, 4, 2]}
script:
  - {group: west, move: [22.5, 7]}
duration: 20
expect:
  - {group: west, reach: [18, 1, 9, 8], by: 18}
network:
  peers: 4
  arrangement: forwarding
  condition: broadband
  events:
    - {between: [1, 4], delay: 40, relayed: true}
    - {peer: 2, bandwidth: 256}
    - {time: 2, from: 3, to: 1, loss: 1}                # a resend
    - {time: 2.6, from: 3, to: 1, loss: 0}
    - {time: 5.5, from: 2, to: 1, delay: 600}           # a latency spike
    - {time: 6, from: 2, to: 1, delay: 25}
    - {time: 9, peer: 4, freeze: 700}                   # a slow frame
    - {time: 12, peer: 3, search_cost: 10000}            # a pathing spike
    - {time: 12, peer: 2, group: east, move: [3.5, 1.5]}
    - {time: 14.5, peer: 3, search_cost: 0.1}
    - {time: 17.5, peer: 2, chatter: 16000}             # too much command data
tags: [network]
