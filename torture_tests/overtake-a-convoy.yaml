format: 1
about: Six riders and eight catapults get one order on a wide road; the riders start behind.
map: |
  ........................................................................
  ........................................................................
  ........................................................................
  ........................................................................
  ........................................................................
groups:
  slow: {type: catapult, count: 8, area: [7, 1, 8, 3]}
  fast: {type: cavalry, count: 6, area: [1, 1, 4, 3]}
script:
  - {group: slow, move: [68.5, 2.5]}
  - {group: fast, move: [68.5, 2.5]}
duration: 100
expect:
  # Alone, the riders take 31 s, and the limit is half as much again. Behind the convoy they take 70 s.
  - {group: fast, reach: [63, 0, 9, 5], by: 47}
tags: [steering]
