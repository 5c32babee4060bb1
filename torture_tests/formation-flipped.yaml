format: 1
about: A block of 25 moves, with its slots mirrored.
map: |
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
  ....................................
groups:
  u0: {type: swordsman, at: [[4.0, 10.0]]}
  u1: {type: swordsman, at: [[4.8, 10.0]]}
  u2: {type: swordsman, at: [[5.6, 10.0]]}
  u3: {type: swordsman, at: [[6.4, 10.0]]}
  u4: {type: swordsman, at: [[7.2, 10.0]]}
  u5: {type: swordsman, at: [[4.0, 10.8]]}
  u6: {type: swordsman, at: [[4.8, 10.8]]}
  u7: {type: swordsman, at: [[5.6, 10.8]]}
  u8: {type: swordsman, at: [[6.4, 10.8]]}
  u9: {type: swordsman, at: [[7.2, 10.8]]}
  u10: {type: swordsman, at: [[4.0, 11.6]]}
  u11: {type: swordsman, at: [[4.8, 11.6]]}
  u12: {type: swordsman, at: [[5.6, 11.6]]}
  u13: {type: swordsman, at: [[6.4, 11.6]]}
  u14: {type: swordsman, at: [[7.2, 11.6]]}
  u15: {type: swordsman, at: [[4.0, 12.4]]}
  u16: {type: swordsman, at: [[4.8, 12.4]]}
  u17: {type: swordsman, at: [[5.6, 12.4]]}
  u18: {type: swordsman, at: [[6.4, 12.4]]}
  u19: {type: swordsman, at: [[7.2, 12.4]]}
  u20: {type: swordsman, at: [[4.0, 13.2]]}
  u21: {type: swordsman, at: [[4.8, 13.2]]}
  u22: {type: swordsman, at: [[5.6, 13.2]]}
  u23: {type: swordsman, at: [[6.4, 13.2]]}
  u24: {type: swordsman, at: [[7.2, 13.2]]}
script:
  - {group: u0, move: [27.2, 13.2]}
  - {group: u1, move: [26.4, 13.2]}
  - {group: u2, move: [25.6, 13.2]}
  - {group: u3, move: [24.8, 13.2]}
  - {group: u4, move: [24.0, 13.2]}
  - {group: u5, move: [27.2, 12.4]}
  - {group: u6, move: [26.4, 12.4]}
  - {group: u7, move: [25.6, 12.4]}
  - {group: u8, move: [24.8, 12.4]}
  - {group: u9, move: [24.0, 12.4]}
  - {group: u10, move: [27.2, 11.6]}
  - {group: u11, move: [26.4, 11.6]}
  - {group: u12, move: [25.6, 11.6]}
  - {group: u13, move: [24.8, 11.6]}
  - {group: u14, move: [24.0, 11.6]}
  - {group: u15, move: [27.2, 10.8]}
  - {group: u16, move: [26.4, 10.8]}
  - {group: u17, move: [25.6, 10.8]}
  - {group: u18, move: [24.8, 10.8]}
  - {group: u19, move: [24.0, 10.8]}
  - {group: u20, move: [27.2, 10.0]}
  - {group: u21, move: [26.4, 10.0]}
  - {group: u22, move: [25.6, 10.0]}
  - {group: u23, move: [24.8, 10.0]}
  - {group: u24, move: [24.0, 10.0]}
duration: 90
expect:
  # The longest walk takes 20 s. The limit is twice that, for passing through the ranks.
  - {group: u0, settle: [26.8, 12.8, 0.8, 0.8], by: 40}
  - {group: u1, settle: [26.0, 12.8, 0.8, 0.8], by: 40}
  - {group: u2, settle: [25.2, 12.8, 0.8, 0.8], by: 40}
  - {group: u3, settle: [24.4, 12.8, 0.8, 0.8], by: 40}
  - {group: u4, settle: [23.6, 12.8, 0.8, 0.8], by: 40}
  - {group: u5, settle: [26.8, 12.0, 0.8, 0.8], by: 40}
  - {group: u6, settle: [26.0, 12.0, 0.8, 0.8], by: 40}
  - {group: u7, settle: [25.2, 12.0, 0.8, 0.8], by: 40}
  - {group: u8, settle: [24.4, 12.0, 0.8, 0.8], by: 40}
  - {group: u9, settle: [23.6, 12.0, 0.8, 0.8], by: 40}
  - {group: u10, settle: [26.8, 11.2, 0.8, 0.8], by: 40}
  - {group: u11, settle: [26.0, 11.2, 0.8, 0.8], by: 40}
  - {group: u12, settle: [25.2, 11.2, 0.8, 0.8], by: 40}
  - {group: u13, settle: [24.4, 11.2, 0.8, 0.8], by: 40}
  - {group: u14, settle: [23.6, 11.2, 0.8, 0.8], by: 40}
  - {group: u15, settle: [26.8, 10.4, 0.8, 0.8], by: 40}
  - {group: u16, settle: [26.0, 10.4, 0.8, 0.8], by: 40}
  - {group: u17, settle: [25.2, 10.4, 0.8, 0.8], by: 40}
  - {group: u18, settle: [24.4, 10.4, 0.8, 0.8], by: 40}
  - {group: u19, settle: [23.6, 10.4, 0.8, 0.8], by: 40}
  - {group: u20, settle: [26.8, 9.6, 0.8, 0.8], by: 40}
  - {group: u21, settle: [26.0, 9.6, 0.8, 0.8], by: 40}
  - {group: u22, settle: [25.2, 9.6, 0.8, 0.8], by: 40}
  - {group: u23, settle: [24.4, 9.6, 0.8, 0.8], by: 40}
  - {group: u24, settle: [23.6, 9.6, 0.8, 0.8], by: 40}
tags: [crowd]
