format: 1
about: Watch the left room. Villagers shrink as they bump (a ring shows their full size), so more fit round their target than the swordsmen on the right can.
map: |
  #################
  #.......#.......#
  #.......#.......#
  #.......#.......#
  #.......#.......#
  #.......#.......#
  #.......#.......#
  #.......#.......#
  #################
overlays: [radius]
groups:
  villagers: {type: villager, count: 20, area: [1, 1, 7, 7]}
  swordsmen: {type: swordsman, count: 20, area: [9, 1, 7, 7]}
  west boar: {type: elephant, player: 2, at: [[4.5, 4.5]]}
  east boar: {type: elephant, player: 2, at: [[12.5, 4.5]]}
script:
  - {group: villagers, attack: west boar, time: 1}
  - {group: swordsmen, attack: east boar, time: 1}
duration: 25
expect:
  - {group: villagers, settle: [3.1, 3.1, 2.8, 2.8], by: 20}
  - {group: swordsmen, settle: [9.5, 1.5, 6, 6], by: 20}
tags: [demo, crowd]
