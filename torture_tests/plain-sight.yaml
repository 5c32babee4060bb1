format: 1
about: The goal is in plain sight, so the unit walks straight to it with no search.
map: |
  #####################
  #...................#
  #...................#
  #...................#
  #...................#
  #...................#
  #...................#
  #...................#
  #...................#
  #...................#
  #####################
groups:
  scout: {type: cavalry, at: [[1.5, 1.5]]}
script:
  - {group: scout, move: [19.5, 8.5]}
duration: 12
expect:
  - {group: scout, searches_at_most: 0}
  - {group: scout, travel_at_most: 19.4}
  - {group: scout, settle: [19, 8, 1, 1], by: 10}
tags: [search]
