format: 1
about: A little of everything, small enough to run interpreted.
map: |
  ################
  #......#.......#
  #..............#
  #......#...T...#
  #......#.......#
  #..............#
  #~~~,..........#
  #~~~~,.#.......#
  ################
unit_types:
  cart: {radius: 0.7, speed: 1.5}
buildings:
  mine: [13, 1, 1, 1]
  mill: [9, 1, 1, 1]
groups:
  west: {type: cavalry, count: 3, area: [3, 1, 3, 3]}
  east: {type: swordsman, count: 2, area: [8, 2, 2, 2], leave: [1, 1, 2, 4]}
  cart: {type: cart, at: [[10, 6]]}
  worker: {type: villager, at: [[11.5, 1.5]]}
  guard: {type: elephant, player: 2, at: [[7.5, 6.5]]}
  boat: {type: boat, at: [[1.5, 6.5]]}
script:
  - {group: west, move: [12.5, 3.5]}
  - {group: east, move: [1.5, 1.5]}
  - {group: cart, patrol: [[5, 5], [13, 6]]}
  - {group: worker, gather: [mine, mill]}
  - {group: boat, move: [5.5, 7.5]}
  - {group: guard, attack: cart, time: 6}
  - {build: {hut: [10, 4, 1, 1]}, time: 1, when_clear: true}
  - {demolish: hut, time: 5}
duration: 9
