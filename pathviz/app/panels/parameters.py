"""A control for each parameter."""

from itertools import groupby

from imgui_bundle import imgui

from pathviz.app.widgets import DIM, NOTICE, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.sim.parameters import PARAMETERS, Parameter

_CONTROL = 112  # points


def parameters_panel(work: Workspace) -> None:
    if work.live is None:
        say("Parameters belong to the built-in engine. A trace is played as it was recorded.", DIM)
        return
    for group, members in groupby(PARAMETERS.items(), key=lambda item: item[1].group):
        imgui.separator_text(group)
        for name, parameter in members:
            standard = parameter.presets[work.preset]
            help = f"{name}: {parameter.help} In {work.preset}: {parameter.shown(standard)}."
            imgui.align_text_to_frame_padding()
            say(name.replace("_", " ").capitalize(), None if work.values[name] == standard else NOTICE, wrap=False)
            tooltip(help)
            imgui.same_line(imgui.get_content_region_avail().x + imgui.get_cursor_pos_x() - _CONTROL)
            changed, value = _control(name, parameter, work.values[name])
            tooltip(help)
            if changed:
                work.tune({name: value})


def _control(name: str, parameter: Parameter, value: float) -> tuple[bool, float]:
    if parameter.unit == "switch":
        return imgui.checkbox(f"##{name}", bool(value))
    imgui.set_next_item_width(_CONTROL)
    clamped = imgui.SliderFlags_.always_clamp.value
    if parameter.is_count:
        return imgui.slider_int(f"##{name}", int(value), int(parameter.low), int(parameter.high), "%d", clamped)
    decimals = 0 if parameter.unit == "degrees" else 2
    changed, value = imgui.slider_float(
        f"##{name}", value, parameter.low, parameter.high, f"%.{decimals}f {parameter.unit}", clamped
    )
    return changed, round(value, decimals)
