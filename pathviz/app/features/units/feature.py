"""The actions that open the Units panel and go to an id."""

from pathviz.app.features.units.going import GoingToUnit, go_when_found, stop_looking
from pathviz.app.features.units.table import ring_hovered
from pathviz.app.shell.actions import dialog_action, panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import Dialog, Dock, Panel

UNITS = Panel("Units", Dock.UNDER_THE_MAP)
GO_TO_UNIT = Dialog("Go to a unit", size=(480, 268), position=(0.5, 0.2), is_one_field=True)

FEATURE = Feature(
    actions=(
        panel_action("units.panel", UNITS, "Table of units"),
        dialog_action("units.go_to", "Go to a unit...", GO_TO_UNIT),
    ),
    update=go_when_found,
    draw_on_map=ring_hovered,
    on_select=stop_looking,
    is_busy=lambda work: work.state(GoingToUnit).sought is not None,
)
