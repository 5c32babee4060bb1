"""The bar below the map: the time, and a slider over the frames that there are."""

from imgui_bundle import imgui

from pathviz.app.layout import bar
from pathviz.app.widgets import DIM, say, tooltip
from pathviz.app.workspace import Workspace

_CLOCK, _COUNTS = 150, 140  # points


def timeline_bar(work: Workspace) -> None:
    timeline, frame = work.timeline, work.scene.frame
    with bar("Timeline", imgui.Dir.down):
        imgui.align_text_to_frame_padding()
        tick = "" if timeline.tick_rate is None else f"   tick {round(frame.time * timeline.tick_rate)}"
        say(f"{frame.time:.2f} s{tick}", wrap=False)
        imgui.same_line(_CLOCK)
        imgui.set_next_item_width(-_COUNTS)
        first, last = timeline.first.time, timeline.last.time
        changed, time = imgui.slider_float(
            "##time", work.playhead.time, first, last, "", imgui.SliderFlags_.no_round_to_format.value
        )
        ends = (
            ""
            if work.live is None or work.live.scenario.is_only_a_map
            else f" The scenario lasts {work.live.scenario.duration:g} s."
        )
        tooltip(f"Drag to look at any time so far, from {first:g} to {last:g} s.{ends}")
        if changed:
            work.playhead.seek(last if time >= last - 1e-6 * abs(last) else time)
        imgui.same_line()
        say(
            f"{len(frame.units):,} units   {imgui.get_io().framerate:.0f} fps"
            if work.is_busy
            else f"{len(frame.units):,} units",
            DIM,
            wrap=False,
        )
