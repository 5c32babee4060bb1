"""Rewrites the kit's trace as an engine with other conventions would have logged the same run."""

import argparse
import json

_POINTS = {"at", "goal", "via", "from", "to", "waypoints", "polygons"}
_LENGTHS = {"radius", "height", "speed", "range", "agent_radius", "maxSpeed", "maxAcceleration"}
_BARE_EVENTS = {"navmesh", "spawn", "remove", "order", "frame"}
_NOT_BARE = {"ids", "agent_radius", "height", "speed"}

_PARSER = argparse.ArgumentParser()
_PARSER.add_argument("--millimetres", action="store_true", help="only round, as all the other options also do")
_PARSER.add_argument("--centimetres", action="store_true", help="and with z up, as in Unreal")
_PARSER.add_argument("--bare", action="store_true", help="only the mesh, radii, goals and positions")
_PARSER.add_argument("--lift", type=float, default=0, help="how far above its feet an agent's position is, in metres")
_PARSER.add_argument("--tile-size", type=float)


def rewritten(text, options):
    how = _PARSER.parse_args(options)
    header, *events = map(json.loads, text.splitlines())
    if how.bare:
        header["columns"] = header["columns"][:4]
        del header["setting_names"]
        events = _bare(events)
    if how.centimetres:
        header |= {"plane": "xy", "length_unit": "cm"}
        header["columns"] = [name.replace("_z", "_y") for name in header["columns"]]
    if how.tile_size:
        header["tile_size"] = how.tile_size
    return "".join(json.dumps(line) + "\n" for line in (header, *(_converted(event, how) for event in events)))


def _bare(events):
    time = 0
    for event in events:
        time = event.get("t", time)
        if event["e"] == "frame":
            event["units"] = [row[:4] for row in event["units"]]
        if event["e"] in _BARE_EVENTS and event.get("goal", True) is not None:
            yield {key: value for key, value in event.items() if key not in _NOT_BARE} | {"t": time}


def _converted(event, how):
    def length(metres):
        return round(metres * 1000) / (10 if how.centimetres else 1000)

    def points(value, lift=0):
        if not value or isinstance(value[0], list):
            return value and [points(part) for part in value]
        x, up, z = length(value[0]), length(value[1] + lift), length(value[2])
        return [x, z, up] if how.centimetres else [x, up, z]

    def converted(key, value):
        if key == "units":
            return [[row[0], *points(row[1:4], how.lift), *map(length, row[4:])] for row in value]
        if key == "links":
            return [_converted(link, how) for link in value]
        if key in _POINTS:
            return points(value, how.lift if key == "at" else 0)
        return length(value) if key in _LENGTHS else value

    return {key: converted(key, value) for key, value in event.items()}
