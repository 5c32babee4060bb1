import gzip
import io

import pytest

from pathviz.formats.files import read_file
from pathviz.formats.text import ANY_ENCODING

NAME = "Münster “€”"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
FRAMES = "".join(f'{{"e": "frame", "t": {time}, "units": []}}\n' for time in range(600))  # some blocks of ASCII first
TRACE = f'{{"pathviz_trace": 1}}\n{FRAMES}{{"e": "spawn", "t": 600, "id": "{NAME}", "at": [1, 1]}}\n'


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_name_is_the_same_in_every_kind_of_file(write, encoding):
    scenario = read_file(write("s.yaml", f"about: {NAME}\nmap: ['..']\n".encode(encoding)))
    traces = [
        write("t.jsonl", TRACE.encode(encoding)),
        write("t.jsonl.gz", gzip.compress(TRACE.encode(encoding))),
        write("t.csv", f"time,id,x,y\n0,{NAME},1,1\n0.1,{NAME},1.1,1\n".encode(encoding)),
    ]
    assert [scenario.about, *(read_file(path).timeline.roster[0].name for path in traces)] == [NAME] * 4


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_may_fall_across_two_blocks_of_a_stream(encoding):
    for length in range(8188, 8194):
        text = "x" * length + "€ and more\n"
        assert io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode(encoding))), ANY_ENCODING).readline() == text
