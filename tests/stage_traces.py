"""Gives the diagnoses in a trace, and rewrites a trace as a game that logs less, or in other units, would have."""

import gzip
import json

from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules
from pathviz.reports.findings import find_faults

_POINTS = {"at", "goal", "via", "from", "to", "waypoints", "polygons", "rect"}
_LENGTHS = {"radius", "height", "speed", "range", "agent_radius", "seam_gap", "tile_size"}
_LENGTH_ROLES = ("radius", "speed", "acceleration", "waypoint_range", "goal_range", "height_offset")


class Run:
    def __init__(self, path):
        self.timeline = read_file(path).timeline
        self.findings = find_faults(self.timeline, Rules())[0]
        self.mistakes = [one.mistake for one in self.findings if one.mistake]

    def why(self, name, time=None):
        timeline = self.timeline
        frame = timeline.last if time is None else timeline.at(time)
        [row] = [row for row, unit in enumerate(frame.units["id"]) if timeline.roster[unit].name == str(name)]
        return explain(timeline, waits_in(timeline, frame), row)

    def names(self, units):
        return [self.timeline.roster[unit].name for unit in units]


def rewritten(path, folder, *changes):
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_text()
    header, *events = map(json.loads, text.splitlines())
    time = 0
    for event in events:
        time = event.pop("tick") / header["tick_rate"] if "tick" in event else event.get("t", time)
        event["t"] = time
    for change in changes:
        events = change(header, events)
    (path := folder / "rewritten.jsonl").write_text("\n".join(map(json.dumps, [header, *events])))
    return path


def without(*kinds):
    def change(header, events):
        if "settings" in kinds:
            header.pop("setting_names", None)
        return [event for event in events if event["e"] not in kinds]

    return change


def without_key(name):
    return lambda header, events: [{key: value for key, value in one.items() if key != name} for one in events]


def without_columns(*velocities):
    def change(header, events):
        kept = [number for number, name in enumerate(header["columns"]) if not name.startswith(velocities)]
        header["columns"] = [header["columns"][number] for number in kept]
        for event in (event for event in events if event["e"] == "frame"):
            event["units"] = [[row[number] for number in kept if number < len(row)] for row in event["units"]]
        return events

    return change


def every(count, tick_rate=None):
    """Keeps one frame in this many. The header then has only the tick rate that is given here."""

    def change(header, events):
        header.pop("tick_rate", None)
        header |= {"tick_rate": tick_rate} if tick_rate else {}
        kept, rows, frames = [], {}, 0
        for event in events:
            if event["e"] == "frame":
                rows |= {row[0]: row for row in event["units"]}
                if (frames := frames + 1) % count != 1 % count:
                    continue
                event["units"], rows = [*rows.values()], {}
            kept.append(event)
        return kept

    return change


def scaled(factor, unit):
    def change(header, events):
        lengths = _LENGTHS | {header.get("setting_names", {}).get(role, role) for role in _LENGTH_ROLES}

        def times(value):
            return [*map(times, value)] if isinstance(value, list) else value and value * factor

        def converted(event):
            event |= {key: times(event[key]) for key in event.keys() & (_POINTS | lengths)}
            if event.get("e") == "frame":
                event["units"] = [[row[0], *times(row[1:])] for row in event["units"]]
            for link in event.get("links", ()):
                converted(link)
            return event

        converted(header)["length_unit"] = unit
        return [*map(converted, events)]

    return change


NO_VELOCITIES = without_columns("wanted", "avoided", "actual")
