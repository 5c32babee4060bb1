"""The pieces that the HTML pages, JUnit files and Markdown of all commands share."""

import base64
import io
import re
from collections.abc import Sequence
from html import escape
from xml.etree import ElementTree

from PIL import Image

from pathviz.errors import printable

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 68em; padding: 0 1em; color: #1b1f26 }
table { border-collapse: collapse; width: 100% }
td, th { text-align: left; padding: .3em .7em; border-bottom: 1px solid #ddd }
td:nth-child(-n+3) { white-space: nowrap } .failed { color: #b3400b; font-weight: 600 }
code { background: #f0f1f3; padding: .2em .4em; overflow-wrap: anywhere }
li { white-space: pre-wrap }
img { max-width: 100%; display: block; margin: .6em 0 2em }
"""


def page_head(title: str, extra_style: str = "") -> str:
    return f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}{extra_style}</style>'


def finished_junit(suite: ElementTree.Element) -> bytes:
    kinds = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib["tests"] = str(len(suite))
    suite.attrib |= {name: str(len(suite.findall(f"*/{tag}"))) for name, tag in kinds.items()}
    ElementTree.indent(suite)
    return bytes(ElementTree.tostring(suite, "utf-8", xml_declaration=True))


def inline_picture(picture: Image.Image | None) -> str:
    if picture is None:
        return ""
    picture.save(data := io.BytesIO(), "JPEG", quality=85)
    encoded = base64.b64encode(data.getvalue()).decode()
    return f'<img alt="The run at that moment" src="data:image/jpeg;base64,{encoded}">'


def code_span(text: str, longest: int = 600) -> str:
    """Returns a user's text as Markdown code, in which it can make no link, mention or tag."""
    text = printable(text if len(text) <= longest else f"{text[:longest]}...")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def markdown_table(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Returns a table that also reads well as plain text. The first row is the head; a column is "<" or ">"."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    columns = [*zip(alignments, widths, strict=True)]
    cells.insert(1, [(":" if side == ">" else "").rjust(width, "-") for side, width in columns])
    padded = ([f"{cell:{side}{width}}" for cell, (side, width) in zip(row, columns, strict=True)] for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)
