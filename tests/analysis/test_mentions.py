import pytest

from pathviz.timeline.mentions import mentions_in
from pathviz.timeline.timeline import Timeline, UnitInfo

NAMES = ["3", "35", "Knight", "Knight 2", "a#3", "-1", "/root/Orc:1", "x\ny"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("#3 and #35 meet.", ["#3", "#35"]),
        ("behind #35; #3, which waits (#3).", ["#35", "#3", "#3"]),
        ("#Knight 2 follows #Knight's path", ["#Knight 2", "#Knight"]),
        ("#Knight 25 s late", ["#Knight"]),
        ("#a#3 and #-1 and #/root/Orc:1.", ["#a#3", "#-1", "#/root/Orc:1"]),
        ("#x\\ny", ["#x\\ny"]),
        ("#355, #3.5, #3ff, C#3, # 3 and #", []),
    ],
)
def test_a_text_mentions_only_whole_ids(text, found):
    timeline = Timeline("test")
    timeline.roster += map(UnitInfo, NAMES)
    assert [text[one.start : one.end] for one in mentions_in(timeline, text)] == found


def test_a_unit_that_comes_later_is_found():
    timeline = Timeline("test")
    timeline.roster.append(UnitInfo("1"))
    assert mentions_in(timeline, "#20") == []
    timeline.roster.append(UnitInfo("20"))
    assert [one.unit for one in mentions_in(timeline, "#20")] == [1]
