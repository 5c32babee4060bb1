"""The --rules option."""

import argparse
from pathlib import Path

from pathviz.formats.rules import DEFAULT_RULES_NAME


def add_rules(parser: argparse.ArgumentParser) -> None:
    help = f"thresholds and suppressions for findings; default: {DEFAULT_RULES_NAME} beside the file"
    parser.add_argument("--rules", type=Path, metavar="F.yaml", help=help)
