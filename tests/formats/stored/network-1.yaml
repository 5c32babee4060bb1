format: 1
map: |
  ..........
  ..........
groups:
  a: {type: cavalry, at: [[0.5, 0.5]]}
script:
  - {group: a, move: [9, 1]}
duration: 2.5
network:
  peers: 3
  arrangement: server
  condition: lan
  frame_rate: 30
  timeouts: 1
  remote: {client: 2, method: priorities, view: [0, 0, 5, 2], budget: 10, extrapolation: 200, prediction: true}
  events:
    - {between: [1, 2], relayed: true}
    - {from: 3, to: 1, delay: 20}
    - {peer: 3, search_cost: 1}
    - {time: 0.1, peer: 2, build: {hut: [9, 0, 1, 1]}}
    - {time: 0.2, peer: 2, pause: true}
    - {time: 0.3, peer: 2, step: true}
    - {time: 0.6, peer: 2, resume: true}
    - {time: 0.7, peer: 3, chatter: 100}
    - {time: 0.8, peer: 3, freeze: 300}
    - {time: 1.3, partition: [3]}
    - {time: 1.4, heal: true}
    - {time: 1.8, peer: 2, fork: 0.6}
    - {time: 2.6, peer: 3, crash: true}
