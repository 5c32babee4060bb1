"""Makes the pictures of behaviours.md: a behaviour on, beside the same with it off."""

from pathlib import Path

from PIL import Image, ImageDraw

from pathviz.render.glyphs import typeface
from pathviz.reports.pictures import default_overlays, draw_picture, viewer_for
from pathviz.scenario.parameters import PARAMETERS
from pathviz.sources.opening import Settings, open_file

FOLDER = Path(__file__).parent / "pictures"
WIDTH, HEIGHT = 480, 300
PICTURES = {  # the scenario, the time, the parameters to set as in age1, and the overlays to add
    "open-list": ("flawed-open-list", 1, "sorted_open_list", "search"),
    "search-limit": ("long-way-round", 0.5, "search_limit finish_searches", "search"),
    "requests": ("errand-behind-an-army", 2, "short_searches", "requests"),
    "start": ("tight-start", 1, "other_starts", "search"),
    "straight": ("plain-sight", 1, "straight_paths smooth_paths skip_waypoints", "search"),
    "waypoints": ("round-the-corner", 16, "skip_waypoints", ""),
    "obstructions": ("between-the-guards", 8, "exact_obstructions", "search"),
    "lanes": ("demo-lanes", 75, "lanes", "lanes"),
    "radius": ("demo-radius-switching", 8, "shrink_villagers", "radius"),
    "waiting": ("demo-waiting", 26, "wait_limit", "waiting"),
    "watchdog": ("demo-watchdog", 9, "watchdog", "watchdog"),
    "cache": ("ferry-route", 48, "path_cache", "requests"),
    "facing": ("about-face", 0.2, "facings smooth_facing", "motion"),
    "boats": ("boat-sent-ashore", 7.8, "boat_braking", "pace motion"),
    "hills": ("downhill-run", 3.9, "downhill_cap", "pace motion"),
    "right-of-way": ("corridor-two-way", 20, "right_of_way", "passages"),
    "crowds": ("gap-one-way", 16, "pushing merge_in_turn", ""),
    "keep-right": ("opposing-columns", 20, "keep_right keep_right_in_streets", ""),
    "overtaking": ("overtake-a-convoy", 14, "overtake", ""),
    "crossing": ("streams-cross", 28, "cross_streams", ""),
    "roads": ("causeway-two-way", 13, "keep_to_roads", "costs"),
}


def main() -> None:
    for name, (scenario, time, parameters, overlays) in PICTURES.items():
        changes = {parameter: PARAMETERS[parameter].presets["age1"] for parameter in parameters.split()}
        pair = Image.new("RGB", (2 * WIDTH + 6, HEIGHT), "white")
        for side, params in enumerate(({}, changes)):
            content = open_file(scenario, Settings(params=params))
            viewer = viewer_for("2d", (WIDTH, HEIGHT), default_overlays(content) - {"search"} | set(overlays.split()))
            image = draw_picture(content, viewer, time, has_legend=False)
            label = ", ".join(f"{key} {PARAMETERS[key].shown(value)}" for key, value in params.items())
            ImageDraw.Draw(image).text(
                (8, HEIGHT - 22), label, "#ffd54f", typeface(13), stroke_width=2, stroke_fill="black"
            )
            pair.paste(image, (side * (WIDTH + 6), 0))
        pair.quantize(128, dither=Image.Dither.NONE, method=Image.Quantize.FASTOCTREE).save(
            FOLDER / f"{name}.png", optimize=True
        )


if __name__ == "__main__":
    main()
