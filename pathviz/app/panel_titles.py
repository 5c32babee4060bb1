"""The panels' titles, where each is docked, and which wait to be asked for."""

EDITOR, SWEEP, ROOM = "Editor", "Sweep", "Room"
NETWORK, HITCHES, TRAFFIC = OF_THE_NETWORK = ("Network", "Hitches", "Traffic")

LEFT = ("Overlays", "Scenarios", "Futures", EDITOR)
UPPER_RIGHT = ("Unit", "Findings", "Bookmarks")
LOWER_RIGHT = ("Parameters", "Search", "Breakpoints")
UNDER_THE_MAP = ("Chokepoints", "Profiler", SWEEP, *OF_THE_NETWORK, ROOM)
ON_DEMAND = ("Futures", "Bookmarks", "Search", "Breakpoints", *UNDER_THE_MAP)
