"""The line that says which unit this is."""

from pathviz.timeline.timeline import Timeline


def identity_of(timeline: Timeline, unit: int) -> str:
    info = timeline.roster[unit]
    return "  ".join(filter(None, [timeline.label(unit), info.type, info.group and f"(group {info.group})"]))
