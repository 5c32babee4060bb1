"""Splitting a table's lines into cells, and reading numbers and times from them."""

import csv
import math
import re
from contextlib import suppress
from datetime import UTC, datetime

SEPARATORS = "\t;,| "
MISSING = ("", "nan", "na", "n/a", "null", "none")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_TIME_OF_DAY = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_SPREADSHEET_ERROR = re.compile(r"\s*#([A-Z/0]+[!?]|N/A|#{2,}[,;\t])")


def split_cells(text: str, separator: str) -> list[str]:
    """Splits a line into cells. A space as the separator stands for any run of spaces and tabs."""
    if '"' in text:
        line = text.replace("\t", " ").strip() if separator == " " else text.strip("\r\n ")
        with suppress(csv.Error):
            return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    return text.split() if separator == " " else [cell.strip() for cell in text.split(separator)]


def is_comment(line: str) -> bool:
    """True if the line starts with "#", unless that begins an id such as #7 or a spreadsheet's error such as #REF!."""
    text = line.lstrip()
    return text.startswith("#") and not text[1:2].isdecimal() and not _SPREADSHEET_ERROR.match(text)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_number_or_missing(cell: str) -> bool:
    return is_number(cell) or cell.lower() in MISSING


def number_in(cell: str) -> float | None:
    """Returns NaN for a missing value, and None for anything else that is no number."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan if cell.lower() in MISSING else None


def seconds_in(cell: str) -> float | None:
    """Reads a time such as 0:01:30.5 or 2024-05-01T12:00:00.250. A date with no time zone is in UTC."""
    if found := _TIME_OF_DAY.fullmatch(cell):
        return int(found[1]) * 3600 + int(found[2]) * 60 + float(found[3].replace(",", "."))
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
