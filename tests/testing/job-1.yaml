about: Every part of a job.
map: |
  ............~~~
  ...#........~~~
  ...#.......,~~~
  ...#........~~~
  ............~~~
  ............~~~
seed: 5
buildings:
  mine: [6, 5, 1, 1]
  mill: [10, 5, 1, 1]
  gate: {rect: [3, 0, 1, 1], passable_by: [1]}
groups:
  riders: {type: cavalry, count: 2, area: [0.5, 0.5, 2, 3], leave: [8, 0, 2, 2]}
  worker: {type: villager, at: [[8.5, 5.5]]}
  guards: {type: swordsman, player: 2, at: [[6.5, 3.5], [0.5, 5.5]]}
  boat: {type: boat, at: [[13.5, 1.5]]}
  late: {type: elephant, count: 1, area: [1, 1, 1, 1], time: 6.01}
script:
  - {group: riders, move: [9.5, 0.5]}
  - {group: worker, gather: [mine, mill]}
  - {group: guards, members: [0], hold: true}
  - {group: boat, patrol: [[13.5, 4.5], [13.5, 1.5]]}
  - {build: {hut: [0, 5, 1, 1]}, time: 1, when_clear: true}
  - {paint: trees, tiles: [10, 3, 1, 1], time: 2}
  - {height: 1, tiles: [11, 0, 1, 1], time: 2}
  - {group: guards, members: [1], remove: true, time: 3}
  - {demolish: gate, time: 5}
  - {group: late, attack: guards}
  - {group: boat, stop: true, time: 8}
duration: 16
expect:
  - {group: riders, reach: [8, 0, 2, 2], by: 8}
  - {group: worker, trips_at_least: 2}
  - {group: boat, reach: [13, 4, 1, 1], by: 3}
  - {group: late, settle: [5, 2, 3, 3], by: 15}
