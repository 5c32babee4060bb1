format: 1
about: A way through a wood. If improved nodes keep their old place in the open list, the search finds a longer one.
map: |
  ###############################
  #....TTT.T.T..T....TT.........#
  #........T..TT.T.......TT...TT#
  #.......T............T.......T#
  #......T.TTT...T..T.T..TTT.T..#
  #.....T..........T.....T......#
  #T....T.TT....T.......T...T...#
  #..T......TT..TTT.T..T.....T..#
  #...T.......T..T...T.....T....#
  #..T.TT..TT...T.T.TT.T.T..T...#
  #..TT.....T..TT.........T.....#
  #..T.........T..T..T.T.T....T.#
  #....T....T......T........TT..#
  #...T.................TT.....T#
  #..T...TT.....T.T...T..T..TT..#
  #.............TTTT......TTT...#
  ###############################
groups:
  rider: {type: cavalry, at: [[1.5, 1.5]]}
script:
  - {group: rider, move: [29.5, 15.5]}
duration: 25
expect:
  - {group: rider, settle: [29, 15, 1, 1], by: 24}
  - {group: rider, travel_at_most: 35.6}
tags: [search]
