"""The kinds of file that pathviz writes, and how to tell whether an existing file is of such a kind.

A file is recognised by its content, because its name says nothing of what would be lost by replacing it.
"""

import gzip
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from pathviz import limits
from pathviz.errors import file_errors
from pathviz.formats.text import ANY_ENCODING

PNG_SOFTWARE = "pathviz"  # the "Software" text in every PNG that pathviz draws
_GZIP_MAGIC = b"\x1f\x8b"


class FileKind(NamedTuple):
    name: str  # as in "this is not a recording"
    pattern: str | bytes  # a regular expression that matches at the start of such a file's text, or of its bytes
    bytes_needed: int = 4096

    def recognises(self, path: Path) -> bool:
        with file_errors(path), path.open("rb") as file:
            content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
            try:
                start = content.read(self.bytes_needed)
            except (EOFError, zlib.error, gzip.BadGzipFile):
                return False
        if isinstance(self.pattern, bytes):
            return re.match(self.pattern, start, re.DOTALL) is not None
        return re.match(self.pattern, start.decode(ANY_ENCODING), re.DOTALL) is not None


def _has_yaml_key(*keys: str) -> str:
    """A pattern for a YAML document that has one of these keys at its top level."""
    return f"(?=.*?(?m:^)(?:{'|'.join(keys)}):)"


_WHOLE_FILE = limits.TEXT_FILE_BYTES

SCENARIO = FileKind("a scenario", _has_yaml_key("map") + _has_yaml_key("groups", "script"), _WHOLE_FILE)
SCENARIO_OR_MAP = FileKind("a scenario", _has_yaml_key("map"), _WHOLE_FILE)
PARAMETERS = FileKind(
    "a parameter file", f"(?!{_has_yaml_key('map')})" + _has_yaml_key("params", "preset"), _WHOLE_FILE
)
RECORDING = FileKind("a pathviz recording", rb"\x89MCAP0\r\n.{13}pathviz")  # an MCAP header with our profile
TRACE = FileKind("a trace", r'\W*\{[^\n]*"pathviz_trace"', _WHOLE_FILE // 64)
LOG = FileKind("a pathviz log", r" *-?\d+\.\d\d s  tick ")
SUITE_RESULT = FileKind("a result of pathviz torture", r'\W*"pathviz_torture"')
SCORES = FileKind("a result of pathviz score", r'\s*\{.*?"pathviz_score"\s*:', _WHOLE_FILE)
JUNIT = FileKind("a JUnit file", r"(<\?xml[^>]*>)?\s*<testsuite")
REPORT = FileKind("a pathviz report", r'<!doctype html><meta charset="utf-8"><title>')
SCHEMA = FileKind("a JSON Schema", r'\{\s*"\$schema"')
CHOKEPOINT_TABLE = FileKind("a table of chokepoints", r"name(,x,y,width,|\r?\n)")
CHOKEPOINT_SERIES = FileKind("a table of chokepoints by the second", r"name,time,forwards,")
SWEEP_JOURNAL = FileKind("a sweep's journal", r'\W*\{[^\n]*"pathviz_sweep"')
SWEEP_TABLE = FileKind("a sweep's table", r"point[,;]")
ENGINE_PARAMETERS = FileKind("a JSON object of parameters", r"\s*\{")
POSTHOC_TRACE = FileKind("a Posthoc trace", r"\W*version\W+1\.\d.*\b(views|events)\W")
PNG = FileKind("a PNG picture", rb"\x89PNG")
OUR_PNG = FileKind("a picture that pathviz drew", rb"\x89PNG.*tEXtSoftware\0%s" % PNG_SOFTWARE.encode())
GIF = FileKind("a GIF", rb"GIF8")
MP4 = FileKind("an MP4 video", rb".{4}ftyp")
