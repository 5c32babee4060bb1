"""Stands in for the modules below, until every command imports from them."""

from pathviz.cli.exit_status import Exit
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.value_types import names, numbers, positive_number, seconds, whole_number
from pathviz.cli.progress import ProgressBar, show_progress

__all__ = [
    "Exit",
    "ProgressBar",
    "add_json",
    "names",
    "numbers",
    "positive_number",
    "seconds",
    "show_progress",
    "whole_number",
]
