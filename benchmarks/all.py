"""Every benchmark in turn, with the arguments that the manual's tables are made with.

    python dev.py bench all FOLDER [--mesh MESH] [--only NAME ...]

FOLDER holds the Moving AI maps, as for `search`. MESH is for `mesh_search`, which is left out without it. The window's
benchmarks need a display. It prints Markdown, and exits with 1 if any benchmark does.
"""

import argparse
import subprocess
import sys
from pathlib import Path

PLAN = (  # the page of docs/, the benchmark, and its arguments
    ("algorithms", "search", "FOLDER"),
    ("mesh-paths", "mesh_search", "MESH"),
    ("performance", "ticks"),
    ("performance", "building"),
    ("performance", "frame_rate"),
    ("units", "units_table"),
    ("performance", "startup"),
    ("performance", "recording", "--long"),
    ("performance", "analysis"),
    ("performance", "routes"),
    ("performance", "mesh_detection"),
    ("performance", "shrinking"),
    ("performance", "traces"),
    ("performance", "growth"),
    ("events", "event_log"),
    ("loggers", "loggers"),
    ("guide-detour", "detour_kit"),
    ("network", "netlab"),
    ("torture", "presets", "--seeds", "2"),
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER")
    parser.add_argument("--mesh", metavar="MESH")
    parser.add_argument("--only", nargs="+", choices=sorted({name for _, name, *_ in PLAN}), metavar="NAME")
    arguments, failed = parser.parse_args(), []
    for page, name, *rest in PLAN:
        words = [{"FOLDER": arguments.folder, "MESH": arguments.mesh}.get(word, word) for word in rest]
        if None in words and name in (arguments.only or ()):
            parser.error(f"{name} needs --mesh")
        if name in (arguments.only or [name]) and None not in words:
            print(f"\n## {' '.join([name, *rest])}, for docs/{page}.md", flush=True)
            if subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *words]):
                failed.append(name)
    if failed:
        print(f"\nThese failed, or missed a target: {', '.join(failed)}.", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
