"""What a logger costs a game, for each moving unit in each tick.

    python dev.py bench loggers [--units N] [--ticks N]

The peer is the plainest way to write the same frames to a file, just as exactly. Times are processor time, and the
least of five runs. They include the loop that makes the positions.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pathviz import resources

LOGGERS = resources.shipped("loggers")
WAYS = ("peer", "file", "ring")

C = r"""
#define PATHVIZ_IMPLEMENTATION
#include "pathviz.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
int main(int count, char **words) {
    int units = atoi(words[2]), ticks = atoi(words[3]);
    FILE *peer = strcmp(words[1], "peer") ? NULL : fopen("out.jsonl", "w");
    pv_options options = pv_defaults("bench", 20);
    options.file = strcmp(words[1], "file") ? NULL : "out.jsonl";
    options.ring_seconds = strcmp(words[1], "ring") ? 0 : 10;
    pv_logger *pv = pv_open(&options);
    for (int id = 0; id < units; id++) pv_spawn(pv, id, 0, 0, 0.3, NULL);
    clock_t started = clock();
    for (int tick = 0; tick < ticks; tick++) {
        if (peer) fprintf(peer, "{\"e\":\"frame\",\"tick\":%d,\"units\":[", tick);
        for (int id = 0; id < units; id++) {
            double x = id / 7.0 + tick / 19.0, y = id / 9.0 + tick / 23.0;
            if (peer) fprintf(peer, id ? ",[%d,%.17g,%.17g]" : "[%d,%.17g,%.17g]", id, x, y);
            else pv_move(pv, id, x, y);
        }
        if (peer) fputs("]}\n", peer), fflush(peer);
        pv_frame(pv, tick);
    }
    printf("%g", (double)(clock() - started) / CLOCKS_PER_SEC);
}
"""

CSHARP = r"""
using System; using System.Diagnostics; using System.Globalization; using System.IO;
class Bench {
    static void Main(string[] words) {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        int units = int.Parse(words[1]), ticks = int.Parse(words[2]);
        var peer = words[0] == "peer" ? new StreamWriter("out.jsonl") : null;
        string file = words[0] == "file" ? "out.jsonl" : null;
        var pv = new Pathviz("bench", 20, file, ringSeconds: words[0] == "ring" ? 10 : 0);
        for (int id = 0; id < units; id++) pv.Spawn(id, 0, 0, 0.3);
        TimeSpan started = Process.GetCurrentProcess().TotalProcessorTime;
        for (int tick = 0; tick < ticks; tick++) {
            peer?.Write("{\"e\":\"frame\",\"tick\":" + tick + ",\"units\":[");
            for (int id = 0; id < units; id++) {
                double x = id / 7.0 + tick / 19.0, y = id / 9.0 + tick / 23.0;
                if (peer != null) peer.Write(id > 0 ? ",[{0},{1:G17},{2:G17}]" : "[{0},{1:G17},{2:G17}]", id, x, y);
                else pv.Move(id, x, y);
            }
            peer?.Write("]}\n");
            peer?.Flush();
            pv.Frame(tick);
        }
        Console.Write((Process.GetCurrentProcess().TotalProcessorTime - started).TotalSeconds);
    }
}
"""

PYTHON = r"""
import json, sys, time
from pathviz_logger import Logger
def main(way, units, ticks):
    peer = open("out.jsonl", "w") if way == "peer" else None
    pv = Logger("bench", 20, file="out.jsonl" if way == "file" else None, ring_seconds=10 * (way == "ring"))
    for unit in range(units):
        pv.spawn(unit, 0, 0, 0.3)
    started = time.process_time()
    for tick in range(ticks):
        if peer:
            rows = [(unit, unit / 7 + tick / 19, unit / 9 + tick / 23) for unit in range(units)]
            print(json.dumps({"e": "frame", "tick": tick, "units": rows}), file=peer, flush=True)
        else:
            for unit in range(units):
                pv.move(unit, unit / 7 + tick / 19, unit / 9 + tick / 23)
            pv.frame(tick)
    print(time.process_time() - started)
main(sys.argv[1], *map(int, sys.argv[2:]))
"""


def run(folder: Path, *command: str | Path) -> str:
    environment = os.environ | {"PYTHONPATH": str(LOGGERS), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(folder: Path) -> dict[str, list[str]]:
    """The command for each language."""
    for name, source in (("bench.c", C), ("Bench.cs", CSHARP), ("bench.py", PYTHON)):
        (folder / name).write_text(source)
    run(folder, "gcc", "-O2", "-pthread", "-I", LOGGERS, "bench.c", "-o", "bench")
    run(folder, "mcs", "-optimize", "Bench.cs", LOGGERS / "unity-package/Runtime/Pathviz.cs", "-out:bench.exe")
    return {
        "C, against `fprintf`": [str(folder / "bench")],
        "C#, against `StreamWriter.Write`": ["mono", "bench.exe"],
        "Python, against `json.dumps`": [sys.executable, "bench.py"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--units", type=int, default=1000)
    parser.add_argument("--ticks", type=int, default=600)
    arguments = parser.parse_args()
    sizes, moves = (str(arguments.units), str(arguments.ticks)), arguments.units * arguments.ticks
    print("| logger | peer | to a file | to the ring |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        for language, command in build(folder := Path(name)).items():
            rounds = [[float(run(folder, *command, way, *sizes)) for way in WAYS] for _ in range(5)]
            peer, *others = (min(times) / moves * 1e9 for times in zip(*rounds, strict=True))
            cells = " | ".join(f"{cost:,.0f} ns, {cost / peer:.2f}×" for cost in others)
            print(f"| {language} | {peer:,.0f} ns | {cells} |", flush=True)


if __name__ == "__main__":
    main()
