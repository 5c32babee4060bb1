format: 1
about: Two hundred cross the ford and squeeze through the town gate, while riders come the other way.
map: ../maps/river-town.yaml
unit_types:
  wagon: {radius: 0.7, speed: 1.0}
groups:
  footmen: {type: swordsman, count: 140, area: [32, 57, 16, 10]}
  pilgrims: {type: villager, count: 50, area: [42, 44, 7, 10]}
  wagons: {type: wagon, count: 6, area: [58, 48, 4, 8]}
  riders: {type: cavalry, count: 16, area: [90, 65, 9, 4]}
  farmers: {type: villager, count: 8, area: [79, 66, 6, 4]}
  boats: {type: boat, count: 3, area: [42, 66, 16, 14]}
script:
  - {group: footmen, move: [87.5, 62.5]}
  - {group: pilgrims, move: [86.5, 71.5]}
  - {group: wagons, move: [92.5, 53.5]}
  - {group: riders, patrol: [[36.5, 62.5], [98.5, 67.5]]}
  - {group: farmers, gather: [farm, mill]}
  - {group: boats, patrol: [[46.5, 42.5], [56.5, 76.5]]}
duration: 180
expect:
  - {group: footmen, reach: [74, 51, 28, 26], by: 90}
  - {group: pilgrims, reach: [74, 51, 28, 26], by: 90}
  - {group: wagons, reach: [74, 51, 28, 26], by: 90}
tags: [large]
