"""Stands in for 0 A.D.: it notes its options, prints the file `output`, and ends as `STAND_IN_ENDING` says."""

import json
import os
import signal
import sys
from pathlib import Path

replays = [Path(option.partition("=")[2]).read_text() for option in sys.argv if option.startswith("-replay=")]
Path("started.json").write_text(json.dumps({"options": sys.argv[1:], "replays": replays, "process": os.getpid()}))
sys.stdout.buffer.write(Path("output").read_bytes())
sys.stdout.flush()
if os.environ["STAND_IN_ENDING"] == "crash":
    os.kill(os.getpid(), signal.SIGKILL)
if os.environ["STAND_IN_ENDING"] == "never":
    signal.pause()
