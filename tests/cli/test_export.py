import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from recorded import PINNED, STORED

pytestmark = pytest.mark.usefixtures("kernels")
RECORDING = STORED / "recording-1.mcap"
SMALL = ("--size", "321x240", "--hide", "search")


def pixels(image):
    return np.asarray(image.convert("RGB"), int)


def test_a_gif_an_mp4_and_pngs_show_the_same_range(pathviz, tmp_path):
    for name in ("f.png", "f.gif", "f.mp4"):
        status, result = pathviz(
            "render", RECORDING, "-o", tmp_path / name, "--from", 2, "--to", 4, "--fps", 3, *SMALL, "--json"
        )
        assert (status, result["time"], result["to"], result["pictures"]) == (0, 2, 4, 7)
    stills = [pixels(Image.open(path))[:, :320] for path in sorted(tmp_path.glob("f-000?.png"))]
    gif = [(pixels(frame), frame.info["duration"]) for frame in ImageSequence.Iterator(Image.open(tmp_path / "f.gif"))]
    with av.open(tmp_path / "f.mp4") as movie:
        film, rate = [pixels(frame.to_image()) for frame in movie.decode(video=0)], movie.streams[0].average_rate
    assert (len(stills), sum(delay for _, delay in gif), rate) == (7, 2330, 3)
    for frames in ([frame for frame, _ in gif], film):
        nearest = [np.argmin([((frame[:, :320] - still) ** 2).sum() for still in stills]) for frame in frames]
        assert nearest == list(range(7))


def test_a_film_stops_where_the_run_does(pathviz, tmp_path):
    result = pathviz("render", PINNED, "-o", tmp_path / "f.gif", "--time", 8, "--fps", 2, *SMALL, "--json")[1]
    assert (result["to"], result["pictures"]) == (9, 3)


@pytest.mark.parametrize(
    "flags", [("--show", "trails"), ("--compare", "age1"), ("--compare", PINNED, "--side-by-side")]
)
def test_trails_and_second_futures_are_drawn(pathviz, tmp_path, flags):
    for name, more in (("plain.png", ()), ("more.png", flags)):
        assert pathviz("render", RECORDING, "-o", tmp_path / name, "--time", 6, "--size", "900x700", *more)[0] == 0
    plain, more = (pixels(Image.open(tmp_path / name))[40:600] for name in ("plain.png", "more.png"))
    assert (plain != more).any(axis=2).sum() > 300


def test_the_log_is_filtered_by_unit_kind_and_time(pathviz, tmp_path):
    everything = pathviz("log", RECORDING, "--json")[1]["events"]
    wanted = [
        e for e in everything if e["unit"] in (0, 3) and e["kind"] in ("order", "state") and 0.05 <= e["time"] <= 5
    ]
    flags = ("--unit", "0,#3", "--kind", "order", "--kind", "state", "--from", 0.05, "--to", 5)
    assert 2 < len(wanted) < len(everything)
    assert pathviz("log", RECORDING, *flags, "--json")[1]["events"] == wanted
    pathviz("log", RECORDING, *flags, "-o", tmp_path / "log.txt")
    lines = (tmp_path / "log.txt").read_text().splitlines()
    assert len(lines) == len(wanted)
    assert "    5.00 s  tick 100    #0     order    was ordered to patrol 2 points" in lines
    assert "look_ahead = 2 tiles" in pathviz("log", RECORDING, "--kind", "command")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("render head-on -o a.gif --from 5 --to 2", "before it starts"),
        ("render head-on -o a.gif --size 8000x8000", "over a GIF's limit"),
        ("render head-on -o a.mp4 --to 30 --speed 0.01 --fps 50", "over the limit of 100,000"),
        ("render head-on -o no/a.gif", "its folder does not exist"),
        ("render head-on -o a.png --side-by-side", "needs --compare"),
        ("log head-on --kind stat", 'Did you mean "state"?'),
        ("log head-on --unit 9", 'no unit "9"'),
        ("verify head-on", "only a recording can be verified"),
        ("diff head-on", "two files"),
        ("run head-on --record no/r.mcap", "r.mcap: its folder does not exist"),
        ("run head-on --record a --trace a", "two outputs would be written to this one file"),
        ("run RECORDING", "only a scenario can be run"),
        ("render RECORDING -o a.png --preset de", "takes no preset"),
        ("head-on --compare age2", "no such file. --compare takes"),
    ],
)
def test_bad_input(pathviz, words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, text = pathviz(*(RECORDING if word == "RECORDING" else word for word in words.split()))
    assert (status, message in text, list(tmp_path.iterdir())) == (2, True, []), text


def test_without_pyav_it_says_how_to_get_it(pathviz, monkeypatch, tmp_path):
    monkeypatch.setattr("pathviz.formats.video.find_spec", lambda name: None)
    assert "pip install av" in pathviz("render", "maze", "-o", tmp_path / "a.mp4")[1]
