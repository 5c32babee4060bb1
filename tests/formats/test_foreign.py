import pytest

from pathviz.errors import InputError
from pathviz.formats.files import read_file

STARTS = {
    "LDtk": '{\n\t"__header__": {\n\t\t"fileType": "LDtk Project JSON"},\n"tileWidth": 8}',
    "Godot project": b"GDPC\2\0\0\0",
    "Unity scene": "%YAML 1.1\r\n%TAG !u! tag:unity3d.com,2011:\r\n--- !u!29 &1\r\n",
    "Detour tile cache": b"TEST\1\0\0\0",
    "glTF": '{"asset": {"generator": "x", "version": "2.0"}, "scenes": []}',
    "GIF": b"GIF89a\0\0",
}


@pytest.mark.parametrize("name", ["level", "level.json", "level.yaml"])
@pytest.mark.parametrize("format", STARTS)
def test_a_format_that_is_not_read_is_named_by_its_content(write, format, name):
    with pytest.raises(InputError, match=f"{name}: this is .*{format}.*, which pathviz does not read. [A-Z]"):
        read_file(write(name, STARTS[format]))


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [("a.ldtkl", '{"layerInstances": []}', "LDtk"), ("a.xlsx", b"PK\3\4", "spreadsheet"), ("a.FBX", b"\0", "FBX")],
)
def test_the_suffix_names_a_file_that_no_reader_understands(write, name, content, format):
    with pytest.raises(InputError, match=f"by its suffix this is .*{format}"):
        read_file(write(name, content))


def test_a_suffix_does_not_hide_a_file_that_can_be_read(write):
    assert read_file(write("a.world", "map: ...")).ground.width == 3
