"""What each action needs, in words, for when it cannot be used."""

from pathviz.app.shell.workspace import Workspace

_EDITING_TOOLS = (
    "tools.units",
    "tools.terrain",
    "tools.heights",
    "tools.costs",
    "tools.building",
    "tools.expect",
    "tools.erase",
)
_ORDERS = ("orders.patrol", "orders.gather", "orders.attack", "orders.hold", "orders.stop")
_NEED_TILES = (*_EDITING_TOOLS, *_ORDERS)


def unmet_requirement(work: Workspace, action_id: str) -> str:
    """Returns what an action lacks, as the end of a sentence that starts with its name. It must be impossible now."""
    if action_id in _NEED_TILES and work.scene.frame.mesh is not None:
        return "needs our engine, which runs on tiles. The ground here is a navmesh."
    return ""
