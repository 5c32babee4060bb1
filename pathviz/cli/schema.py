"""`pathviz schema`."""

import argparse
import sys
from pathlib import Path

from pathviz import resources
from pathviz.cli.common import Exit
from pathviz.errors import printable
from pathviz.formats.output import write_bytes
from pathviz.formats.text import read_text


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=("scenario", "trace"), help="of scenario files, or of a trace's lines")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write it to a file")


def execute(arguments: argparse.Namespace) -> Exit:
    text = read_text(resources.shipped("schemas") / f"{arguments.name}.json")
    if arguments.output:
        write_bytes(arguments.output, text.encode())
        print(f"wrote {printable(str(arguments.output))}")
    else:
        sys.stdout.write(text)
    return Exit.SUCCESS
