format: 1
about: Armies cross at a ford and two gates, among gatherers, boats, patrols, a siege, and walls that come and go.
map: ../maps/river-town.yaml
unit_types:
  wagon: {radius: 0.7, speed: 1.0, turn_rate: 120}
  miner: {radius: 0.3, small_radius: 0.15, speed: 1.1, work_time: 3, unload_time: 1}
buildings:
  south gate: {rect: [87, 77, 2, 1], passable_by: [1]}
groups:
  sentries: {type: swordsman, at: [[70.5, 61.5], [70.5, 67.5]]}
  beast: {type: elephant, player: 3, at: [[62.5, 36.5]]}
  host: {type: swordsman, count: 240, area: [20, 56, 22, 10]}
  engines: {type: catapult, count: 10, area: [42, 44, 6, 8]}
  wagons: {type: wagon, count: 5, area: [58, 48, 4, 8]}
  sortie: {type: cavalry, count: 30, area: [84, 66, 8, 8]}
  raiders: {type: cavalry, player: 2, count: 20, area: [80, 84, 10, 6], time: 10}
  farmers: {type: villager, count: 12, area: [77, 66, 6, 4]}
  miners: {type: miner, count: 12, area: [90, 52, 6, 5]}
  hunters: {type: villager, count: 10, area: [58, 22, 8, 6]}
  scouts: {type: cavalry, count: 4, area: [92, 26, 6, 4]}
  boats: {type: boat, count: 4, area: [30, 96, 24, 6]}
script:
  - {group: sentries, hold: true}
  - {group: host, move: [84.5, 61.5]}
  - {group: engines, move: [88.5, 72.5]}
  - {group: wagons, move: [82.5, 88.5]}
  - {group: sortie, move: [24.5, 70.5]}
  - {group: raiders, move: [99.5, 67.5], time: 10}
  - {group: farmers, gather: [farm, mill]}
  - {group: miners, gather: [mine, granary]}
  - {group: hunters, attack: beast}
  - {group: scouts, patrol: [[104.5, 22.5], [106.5, 36.5], [80.5, 26.5]]}
  - {group: boats, patrol: [[46.5, 42.5], [34.5, 100.5]]}
  - {build: {barricade: [66, 62, 1, 4]}, time: 5, when_clear: true}
  - {demolish: barricade, time: 40}
duration: 240
expect:
  - {group: host, reach: [74, 51, 28, 26], by: 190}
  - {group: engines, reach: [74, 51, 28, 26], by: 190}
  - {group: wagons, settle: [77, 83, 11, 11], by: 90}
  - {group: sortie, settle: [18, 64, 13, 13], by: 160}
  - {group: raiders, avoid: [87, 77, 2, 1]}
  - {group: raiders, reach: [74, 51, 28, 26], by: 190}
  - {group: hunters, settle: [60, 34, 5, 5], by: 60}
  - {group: farmers, trips_at_least: 15}
  - {group: miners, trips_at_least: 30}
tags: [large]
