"""The panel itself."""

from pathviz.app.features.headcount.feature import HEADCOUNT, HeadcountState

from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import show_text
from pathviz.app.shell.workspace import Workspace


def _panel(work: Workspace) -> None:
    show_text(f"At most {work.state(HeadcountState).most} units")


def ui() -> FeatureUi:
    return FeatureUi(panels={HEADCOUNT: _panel})
