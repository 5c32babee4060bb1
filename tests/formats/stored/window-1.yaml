# pathviz rewrites this file as you work. Delete it to start afresh.
format: 1
size:
- 1100
- 650
overlays:
  trails: true
  path: false
recent:
- /games/rts/gate.yaml
- "/games/rts/caf\xE9.jsonl"
