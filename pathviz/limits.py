"""The largest things that pathviz takes. Readers refuse anything beyond them; kernels rely on that."""

MAP_SIDE = 4096  # tiles
UNITS = 50_000
SPEED = 40.0  # tiles a second
SLOWEST = 0.01
RADIUS = 4.0  # tiles
SMALLEST_RADIUS = 0.01
TICK_RATE = 240
DURATION = 86_400.0  # seconds
PLAYERS = 255
KINDS_OF_GATE = 14  # different lists of teams that may pass
SEED = 2**63 - 1
PICTURE_SIDE = 8192  # pixels

MEGABYTE = 2**20
TEXT_FILE_BYTES = 64 * MEGABYTE
YAML_VALUES = 1_000_000
YAML_DEPTH = 20
TRACE_BYTES = 16_384 * MEGABYTE  # once unzipped
TRACE_POSITIONS = 2_000_000_000  # units × frames
TRACE_UNITS = 1_000_000  # in all
TRACE_TEXT_BYTES = 128 * MEGABYTE  # of different reasons and notes
TRACE_MAP_BYTES = 1024 * MEGABYTE  # of its map and all the changes to it
TRACE_NAMES = 1000  # of parameters, hashes and values
TRACE_NODES = 2_000_000  # events of one frame's searches
TRACE_DRAWINGS = 100_000  # in one frame
CSV_ROWS_SORTED = 3_000_000
TRACE_COLUMNS = 64
RECORD_BYTES = 512 * MEGABYTE  # of one chunk of a recording, packed or unpacked
UNPACKED_BYTES = 128 * MEGABYTE  # of all recordings' frames that are kept in memory
NETWORK_EVENTS = 10_000  # in a scenario
BOOKMARKS = 1000
NOTE_LETTERS = 500
FILM_FRAMES = 100_000
GIF_PIXELS = 600_000_000  # of all its frames, which are in memory at once
FINDINGS = 10_000
FINDING_MEMORY = 120  # seconds after which a trouble that comes back is a new finding
