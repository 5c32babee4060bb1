"""Writes a report as the kind of file that its name asks for."""

from pathlib import Path

from pathviz.errors import error_at
from pathviz.formats import file_kinds
from pathviz.formats.output import Target
from pathviz.sharing.markdown import MARKDOWN_REPORT, as_markdown
from pathviz.sharing.page import as_page
from pathviz.sharing.report import Report

SUFFIXES = {".html": file_kinds.REPORT, ".htm": file_kinds.REPORT, ".md": MARKDOWN_REPORT}


def report_target(path: Path) -> Target:
    if path.suffix.lower() not in SUFFIXES:
        raise error_at(path, None, "the name should end in .html, or in .md for Markdown")
    return Target(path, SUFFIXES[path.suffix.lower()])


def report_bytes(report: Report, path: Path) -> bytes:
    text = as_markdown(report) if path.suffix.lower() == ".md" else as_page(report)
    return text.encode("utf-8", "backslashreplace")
