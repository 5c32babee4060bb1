format: 1
about: Watch the tracks. Villagers keep to the right, so those going never meet those returning. To see them bump, set Lanes to 0 (Parameters, under Villagers).
map: |
  ##############################
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  #............................#
  ##############################
overlays: [lanes]
buildings:
  mine: [2, 5, 3, 3]
  mill: [25, 5, 3, 3]
groups:
  workers: {type: villager, count: 20, area: [6, 2, 18, 9]}
  late shift: {type: villager, count: 20, area: [6, 2, 18, 9], time: 19}
script:
  - {group: workers, gather: [mine, mill]}
  - {group: late shift, gather: [mine, mill]}
duration: 150
expect:
  - {group: workers, trips_at_least: 68}
tags: [demo, gathering]
