format: 1
about: Watch the rings. Villagers shrink as they bump, so a mob packs tighter round its target than the swordsmen on the right can.
map: |
  #############################
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #.............#.............#
  #############################
overlays: [radius]
groups:
  west boar: {type: elephant, player: 2, at: [[7.5, 7.5]]}
  east boar: {type: elephant, player: 2, at: [[21.5, 7.5]]}
  villagers: {type: villager, count: 24, area: [1, 1, 13, 13]}
  swordsmen: {type: swordsman, count: 24, area: [15, 1, 13, 13]}
script:
  - {group: villagers, attack: west boar}
  - {group: swordsmen, attack: east boar}
duration: 25
expect:
  - {group: villagers, settle: [6, 6, 3, 3], by: 20}
  - {group: swordsmen, settle: [18.5, 4.5, 6, 6], by: 20}
