"""`pathviz schema`."""

import argparse
import sys
from pathlib import Path

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.options.outputs import add_force, checked_options
from pathviz.errors import printable
from pathviz.formats import file_kinds
from pathviz.formats.output import write_bytes
from pathviz.formats.text import read_text


def describe(parser: argparse.ArgumentParser) -> None:
    help = "the schema of scenario files, or of a trace's lines"
    parser.add_argument("name", choices=("scenario", "trace"), help=help)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the schema to a file")
    add_force(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    text = read_text(resources.shipped("schemas") / f"{arguments.name}.json")
    [output] = checked_options(arguments, output=file_kinds.SCHEMA)
    if output:
        write_bytes(output, text.encode())
        print(f"wrote {printable(str(output))}")
    else:
        sys.stdout.write(text)
    return Exit.SUCCESS
