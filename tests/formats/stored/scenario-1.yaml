format: 1
about: Every key of format 1. This file must open in every later version.
map: |
  ############
  #..........#
  #..........#
  #.......,~T#
  ############
heights: |
  000000000000
  000011110000
  000012210000
  000011110000
  000000000000
height_step: 0.25
tick_rate: 10
preset: de
seed: 7
params: {look_ahead: 2, pushing: true}
unit_types:
  cart: {radius: 0.7, speed: 0.9}
  raft: {radius: 0.2, speed: 1, domain: water}
  villager: {small_radius: 0.2, turn_rate: 720, work_time: 0.5, unload_time: 0.2}
buildings:
  mine: [1, 1, 1, 1]
  mill: [9, 1, 2, 2]
groups:
  workers: {type: villager, count: 3, area: [3, 1, 4, 3]}
  scout: {type: cavalry, player: 2, team: 3, at: [[1.5, 3.5]], leave: [7, 3, 1, 1]}
  raft: {type: raft, player: 4, at: [[9.5, 3.5]], time: 1}
script:
  - {group: workers, gather: [mine, mill]}
  - {group: scout, hold: true}
  - {group: scout, move: [7.5, 3.5], time: 2}
  - {group: raft, patrol: [[8.5, 3.5], [9.5, 3.5]], time: 2}
  - {group: raft, attack: workers, time: 5}
  - {group: raft, stop: true, time: 6}
  - {build: {gate: {rect: [2, 3, 1, 1], passable_by: [1, 3]}}, time: 10, when_clear: true}
  - {demolish: gate, time: 20}
duration: 60
expect:
  - {group: scout, reach: [7, 3, 1, 1], by: 15}
  - {group: raft, settle: [7, 3, 3, 1], by: 10}
  - {group: raft, avoid: [1, 1, 2, 2]}
  - {group: scout, travel_at_most: 20}
  - {group: scout, searches_at_most: 9}
  - {group: workers, trips_at_least: 6, from: 5}
  - {no_finding: overlap}
overlays: [lanes]
