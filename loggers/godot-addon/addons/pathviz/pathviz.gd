# gdlint: disable=max-public-methods
class_name Pathviz
extends RefCounted
## Shows a Godot 4 game's units in pathviz: as a file, live, or from a flight recorder. MIT licence.
##
## [codeblock]
## var pv := Pathviz.new("my-game", 60, {file = "user://run.jsonl", port = Pathviz.PORT})
## pv.spawn(7, x, y, radius, {speed = speed})
## pv.move(7, x, y)  # for each unit,
## pv.frame(tick)  # and then this, at the end of each tick
## [/codeblock]
## `keys` are further keys of the event, as in pathviz's docs/traces.md. Vectors, rectangles and
## colours are written as lists. Any thread may call anything. With no file, crash file, port or
## ring, or in an export with the feature tag pathviz_off, it does nothing.
##
## A call whose name ends in _3d takes a Vector3. To use those, add these to the options:
## [code]plane = "xz", columns = ["id", "x", "y", "z"][/code].

const PORT := 7411

# The events of a unit that hold until the next of their kind.
const _UNIT_EVENTS := ["settings", "order", "state", "path", "waypoint", "marks", "neighbours"]
const _OPTIONS := [
	"file", "port", "host", "ring_seconds", "ring_bytes", "crash_file", "crash_seconds"
]
const _SPANS := 4  # the ring keeps this many whole spans, and the one that is being filled
const _BACKLOG := 4 << 20  # bytes that a viewer may fall behind
const _CRASH_BYTES := 256 << 20  # at this size the younger crash file replaces the older
const _MOST_LINES := 1 << 18  # that may wait for frame(), and rows
const _LONGEST_COMMAND := 1 << 16
const _DEEPEST := 16  # a value that is nested deeper probably contains itself
const _LARGEST := 1e13  # number that pathviz takes for a place or a length
const _SHAPES := {  # of the keys that need numbers, by event
	"map": {"agent_radius": "number"},
	"navmesh":
	{
		"polygons": "polygons",
		"links": "links",
		"areas": "integers",
		"ids": "integers",
		"agent_radius": "number",
		"area_costs": "costs",
	},
	"build": {"angle": "number", "polygon": "points"},
	"neighbours": {"ids": "ids"},
	"spawn": {"radius": "number", "speed": "number"},
	"order": {"goal": "point", "range": "number"},
	"path": {"waypoints": "points", "raw": "points", "corridor": "integers"},
	"waypoint": {"index": "number", "via": "point"},
	"search": {"from": "point", "to": "point", "expansions": "number", "weight": "number"},
	"node":
	{"at": "point", "node": "id", "parent": "parent", "g": "number", "f": "number", "h": "number"},
	"draw":
	{
		"at": "point",
		"start": "point",
		"end": "point",
		"points": "points",
		"rect": "rect",
		"values": "grid",
		"color": "color",
		"radius": "number",
		"height": "number",
		"width": "number",
		"head": "number",
		"size": "number",
		"seconds": "number",
		"low": "number",
		"high": "number",
		"alpha": "number",
	},
}
# The shape of the items in each shape of list.
const _ITEMS := {"polygons": "points", "points": "point", "grid": "row", "links": "link"}
const _NEWLINE := 10
const _GAP := '{"e":"gap","reset":true}\n'

var _mutex := Mutex.new()
var _control := RegEx.create_from_string("[\\x01-\\x1f]")
var _whole_id := RegEx.create_from_string('"id":(-?[0-9]+),')
var _is_on := false
var _header := ""
var _clock := "t"
var _is_on_xz := false
var _pending := PackedStringArray()
var _rows := PackedStringArray()
var _wishes := {}
var _file_path := ""
var _file: FileAccess
var _crash: _CrashFile
var _link: _Link
var _ring: Array[_Span] = []
var _span_time := 0.0
var _span_size := 0

# The scene: all that a trace must say first, if it is to start now.
var _now := NAN
var _map := ""  # its rows are in _grid, where they can be changed
var _grid := PackedStringArray()
var _mesh_parts := {}  # the name "" is for a navmesh that was given whole
var _mesh_settings := {}  # written with each part, since any part may be removed
var _parameters := {}
var _values := {}
var _buildings := {}
var _units := {}
var _hashes := ""


## With a tick rate of 0, frame() is given seconds. The options are file, port, host (an address,
## never a name), ring_seconds, ring_bytes, crash_file and crash_seconds. Any other is a key of the
## header, such as tile_size.
func _init(engine: String, tick_rate: float = 0.0, options: Dictionary = {}) -> void:
	if OS.has_feature("pathviz_off"):
		return
	var header := {"pathviz_trace": 1, "engine": engine}
	var given := {}
	if tick_rate > 0:
		header["tick_rate"] = tick_rate
		_clock = "tick"
	for key in options:
		var table: Dictionary = given if str(key) in _OPTIONS else header
		table[str(key)] = options[key]
	_header = _json(header) + "\n"
	_is_on_xz = str(header.get("plane")) == "xz"
	_file_path = given.get("file", "")
	var second := tick_rate if tick_rate > 0 else 1.0
	_span_time = float(given.get("ring_seconds", 0)) * second / _SPANS
	_span_size = int(float(given.get("ring_bytes", 64 << 20)) / (_SPANS + 1))
	if given.get("port", 0):
		_link = _Link.new(given.get("host", "127.0.0.1"), given["port"], _header)
	if given.get("crash_file", ""):
		var duration := float(given.get("crash_seconds", 120)) * second
		_crash = _CrashFile.new(given["crash_file"], duration, _header)
	_is_on = _link != null or _crash != null or _file_path != "" or _span_time > 0
	restart()


## A letter a tile: . land, # rock, T trees, ~ water, and a comma for shallows.
func map(rows: PackedStringArray, keys: Dictionary = {}) -> void:
	if _enter():
		_grid = rows.duplicate()
		_map = _line({"e": "map"}, keys)
		_mesh_parts.clear()
		_add(_map_line())
		_mutex.unlock()


## Gives the whole navmesh, or with the key part replaces that part. An empty part is removed.
## Each of links is {from, to, two_way} or [from, to, two_way], and is two-way unless it says not.
## agent_radius and area_costs are true of the whole mesh, and hold until they are given again.
func navmesh(polygons: Array, keys: Dictionary = {}) -> void:
	if not _enter():
		return
	var given := _shaped({"e": "navmesh", "polygons": polygons}, keys)
	for key in given.keys():
		if typeof(given[key]) == TYPE_NIL or (given[key] is Array and given[key].is_empty()):
			given.erase(key)
	var part := str(given.get("part", ""))
	if part != "" or given.has("polygons"):
		var has_new_settings := _take_mesh_settings(given)
		var line := _json(given) + "\n"
		var is_empty := not given.has("polygons") and not given.has("links")
		if _replace_part(part, "" if is_empty else line) or has_new_settings:
			_map = ""
			_grid.clear()
			_add(_with_mesh_settings(line))
	_mutex.unlock()


## Changes part of the map, unless it would reach over the edge.
func tiles(x: int, y: int, rows: PackedStringArray) -> void:
	if not _enter():
		return
	var fits := x >= 0 and y >= 0 and rows.size() > 0 and y + rows.size() <= _grid.size()
	for row in rows:
		fits = fits and x + row.length() <= _grid[0].length()
	if fits:
		for j in rows.size():
			_grid[y + j] = (
				_grid[y + j].left(x) + rows[j] + _grid[y + j].substr(x + rows[j].length())
			)
		_add(_line({"e": "tiles", "at": [x, y], "rows": rows}))
	_mutex.unlock()


func build(id: Variant, x: float, y: float, w: float, h: float, keys: Dictionary = {}) -> void:
	if _enter():
		_hold(_buildings, str(id), _line({"e": "build", "id": id, "rect": [x, y, w, h]}, keys))
		_mutex.unlock()


func demolish(id: Variant) -> void:
	if _enter():
		if _buildings.erase(str(id)):
			_add(_line({"e": "demolish", "id": id}))
		_mutex.unlock()


## An id is an int or a String. Whatever is said of a unit that has not been spawned is passed over.
func spawn(id: Variant, x: float, y: float, radius: float, keys: Dictionary = {}) -> void:
	_spawn(id, [x, y], radius, keys)


## The key height is that of the unit's body.
func spawn_3d(id: Variant, at: Vector3, radius: float, keys: Dictionary = {}) -> void:
	_spawn(id, at, radius, keys)


func move(id: Variant, x: float, y: float) -> void:
	move_row(id, [x, y])


func move_3d(id: Variant, at: Vector3) -> void:
	move_row(id, [at.x, at.y, at.z])


## A number for each of the header's columns after the id.
func move_row(id: Variant, numbers: Array) -> void:
	if not _enter():
		return
	var known: _Known = _units.get(str(id))
	if known and known.take(numbers):
		_rows.append(_row(id, numbers))
		if _rows.size() > _MOST_LINES:
			_publish()
	_mutex.unlock()


func remove(id: Variant) -> void:
	if _enter():
		if _units.erase(str(id)):
			_end_rows(false)
			_add(_line({"e": "remove", "id": id}))
		_mutex.unlock()


func order(id: Variant, x: float, y: float, keys: Dictionary = {}) -> void:
	_of_unit(id, "order", {"goal": [x, y]}, keys)


func order_3d(id: Variant, goal: Vector3, keys: Dictionary = {}) -> void:
	_of_unit(id, "order", {"goal": goal}, keys)


## One of moving, waiting, working, holding, idle and failed.
func state(id: Variant, doing: String, keys: Dictionary = {}) -> void:
	_of_unit(id, "state", {"state": doing}, keys)


## Give partial = true if it is known not to reach the goal. A corridor is the ids of its polygons.
func path(id: Variant, waypoints: Variant, keys: Dictionary = {}) -> void:
	_of_unit(id, "path", {"waypoints": waypoints}, keys)


## Any event of one unit, such as waypoint, settings, neighbours, or an order with a target.
func unit(id: Variant, kind: String, keys: Dictionary = {}) -> void:
	_of_unit(id, kind, {}, keys)


## An event that is no part of the scene, such as draw, search, node, note or timings.
func event(kind: String, keys: Dictionary = {}) -> void:
	if _enter():
		_add(_line({"e": kind}, keys))
		_mutex.unlock()


func checksum(name: String, digest: Variant) -> void:
	if _enter():
		var line := _line({"e": "hash", "name": name, "value": digest})
		_hashes += line
		_add(line)
		_mutex.unlock()


func value(name: String, current: Variant) -> void:
	if _enter():
		_hold(_values, name, _line({"e": "value", "name": name, "value": current}))
		_mutex.unlock()


## Shows a slider, or a switch for a bool, and returns the value to use. Call it after each poll().
func parameter(name: String, current: Variant, low: float = 0.0, high: float = 1.0) -> Variant:
	if not _enter():
		return current
	if _wishes.has(name):
		var wish := clampf(_wishes[name], low, high)
		_wishes.erase(name)
		current = {TYPE_BOOL: wish > 0, TYPE_INT: int(wish)}.get(typeof(current), wish)
	var limits := {} if current is bool else {"min": low, "max": high, "integer": current is int}
	_hold(_parameters, name, _line({"e": "parameter", "name": name, "value": current}, limits))
	_mutex.unlock()
	return current


## A peer begins a lockstep turn. A command runs delay_ms after it is given, and bytes is since its
## last turn. Here and in stall(), an optional value that is null or negative is left out.
func turn(
	peer: Variant, number: int, ms: float, delay_ms: Variant = null, bytes: Variant = null
) -> void:
	var keys := {"peer": peer, "turn": number, "ms": _amount(ms)}
	if _amount(delay_ms) != null:
		keys["delay_ms"] = delay_ms
	if _amount(bytes) != null:
		keys["bytes"] = bytes
	event("turn", keys)


## ms is null or negative if no answer came.
func ping(from: Variant, to: Variant, ms: Variant, relayed: bool = false) -> void:
	var keys := {"from": from, "to": to, "ms": _amount(ms)}
	if relayed:
		keys["relayed"] = true
	event("ping", keys)


## A peer's stall has ended. The culprit is the peer that it waited for.
func stall(
	peer: Variant, number: int, ms: float, culprit: Variant = null, cause: Variant = null
) -> void:
	var keys := {"peer": peer, "turn": number, "ms": _amount(ms)}
	if culprit is String or _amount(culprit) != null:
		keys["culprit"] = culprit
	if cause != null and str(cause) != "":
		keys["cause"] = str(cause)
	event("stall", keys)


## Ends a tick, and gives its number, or the time in seconds, to all that was said in it.
func frame(time: float) -> void:
	if _enter():
		if is_finite(time) and (is_nan(_now) or time > _now):
			_now = time
		_end_rows(true)
		_publish()
		_mutex.unlock()


## What the viewer asks of the game: {kind = "order", unit, x, y} or {kind = "restart"}.
## x and y are on the ground's plane. On a navmesh, an order's height says which floor is meant.
## Call it once each time round the loop, paused or not.
func poll() -> Array[Dictionary]:
	var commands: Array[Dictionary] = []
	if not _enter():
		return commands
	if _link:
		for line in _link.receive():
			_understand(line, commands)
		if _link.is_paused or (_pending.is_empty() and _rows.is_empty()):
			_publish()
	_mutex.unlock()
	return commands


## False while the viewer holds the game paused, but for once after each step.
func may_tick() -> bool:
	_mutex.lock()
	var may := _link == null or not _link.is_paused or _link.steps > 0
	if _link and _link.steps > 0:
		_link.steps -= 1
	_mutex.unlock()
	return may


## Begins a new run, with only the parameters kept. The files and the ring start again.
func restart() -> void:
	if not _enter():
		return
	_now = NAN
	_map = ""
	_hashes = ""
	_grid.clear()
	_mesh_parts.clear()
	_mesh_settings.clear()
	_pending.clear()
	_rows.clear()
	_values.clear()
	_buildings.clear()
	_units.clear()
	_open_file()
	if _crash:
		_crash.begin(_scene(), _now)
	_ring.clear()
	_begin_span()
	if _link:
		_link.owed = _header
	_publish()
	_mutex.unlock()


## Writes the ring as a trace, up to the last frame(). False with no ring, or if that fails.
func dump(file_path: String) -> bool:
	_mutex.lock()
	var file: FileAccess = FileAccess.open(file_path, FileAccess.WRITE) if _span_time > 0 else null
	if file:
		file.store_string(_header + _ring[0].scene)
		for span in _ring:
			file.store_string("".join(span.ticks))
		file.flush()
	_mutex.unlock()
	return file != null and file.get_error() == OK


func close() -> void:
	if not _enter():
		return
	_publish()
	if _link:
		_link.receive()  # closing with input unread would discard what we sent last
		_link.hang_up()
	if _crash:
		_crash.close()
	_link = null
	_crash = null
	_file = null
	_is_on = false
	_mutex.unlock()


## Takes the lock, if there is anything to do.
func _enter() -> bool:
	if not _is_on:
		return false
	_mutex.lock()
	return true


func _add(line: String) -> void:
	_pending.append(line)
	if _pending.size() > _MOST_LINES:
		_publish()


## Adds a line that stays part of the scene, if it is news.
func _hold(lines: Dictionary, key: String, line: String) -> bool:
	if lines.get(key, "") == line:
		return false
	lines[key] = line
	_add(line)
	return true


## Moves an event's agent radius and costs into the scene, and says if any of them has changed.
func _take_mesh_settings(given: Dictionary) -> bool:
	var before := _json(_mesh_settings)
	if given.get("agent_radius", -1) >= 0:
		_mesh_settings["agent_radius"] = given["agent_radius"]
	var costs: Dictionary = _mesh_settings.get("area_costs", {})
	costs.merge(given.get("area_costs", {}), true)
	if not costs.is_empty():
		_mesh_settings["area_costs"] = costs
	given.erase("agent_radius")
	given.erase("area_costs")
	return _json(_mesh_settings) != before


## Says if that is a change. An empty line removes the part.
func _replace_part(part: String, line: String) -> bool:
	if _mesh_parts.get(part, "") == line and (part != "" or _mesh_parts.size() == 1):
		return false
	if part == "":
		_mesh_parts.clear()
	_mesh_parts.erase(part)  # pathviz puts a changed part last
	if line != "":
		_mesh_parts[part] = line
	return true


func _with_mesh_settings(line: String) -> String:
	if _mesh_settings.is_empty():
		return line
	return line.trim_suffix("}\n") + "," + _json(_mesh_settings).substr(1) + "\n"


func _spawn(id: Variant, at: Variant, radius: float, keys: Dictionary) -> void:
	if _enter():
		remove(id)
		var known := _Known.new()
		known.id = id
		_units[str(id)] = known
		var first := {"e": "spawn", "id": id, "at": at, "radius": radius}
		_hold(known.lines, "spawn", _line(first, keys))
		_mutex.unlock()


func _of_unit(id: Variant, kind: String, first: Dictionary, keys: Dictionary) -> void:
	if not _enter():
		return
	var known: _Known = _units.get(str(id))
	if known:
		var start := {"e": kind, "id": id}
		start.merge(first)
		if not kind in _UNIT_EVENTS:
			_add(_line(start, keys))
		elif _hold(known.lines, kind, _line(start, keys)) and kind == "path":
			known.lines.erase("waypoint")
	_mutex.unlock()


func _end_rows(even_if_none: bool) -> void:
	if even_if_none or not _rows.is_empty():
		_pending.append(_frame_line(_rows))
		_rows.clear()


func _publish() -> void:
	_end_rows(false)
	var text := _stamped("".join(_pending))
	_pending.clear()
	if _file and text != "":
		_file.store_string(text)
		_file.flush()
	if _crash and text != "":
		_crash.add(text, _scene, _now)
	if _span_time > 0 and text != "":
		var span: _Span = _ring.back()
		span.ticks.append(text)
		span.size += text.length()
		if _now >= span.ends_at or span.size > _span_size:
			_begin_span()
	if _link:
		_link.send(text, _scene)
	_hashes = ""


func _open_file() -> void:
	_file = null
	if _file_path == "":
		return
	_file = FileAccess.open(_file_path, FileAccess.WRITE)
	if _file:
		_file.store_string(_header + _scene())
	else:
		push_error("pathviz cannot write " + _file_path)


func _begin_span() -> void:
	var span := _Span.new()
	span.scene = _scene()
	span.ends_at = (0.0 if is_nan(_now) else _now) + _span_time
	_ring.append(span)
	if _ring.size() > _SPANS + 1:
		_ring.pop_front()


func _scene() -> String:
	var lines := PackedStringArray([_map_line()])
	var rows := PackedStringArray()
	for line in _mesh_parts.values():
		lines.append(_with_mesh_settings(line))
	for table in [_parameters, _values, _buildings]:
		lines.append_array(PackedStringArray(table.values()))
	for known in _units.values():
		lines.append(known.lines["spawn"])
	for known in _units.values():
		for kind in _UNIT_EVENTS:
			lines.append(known.lines.get(kind, ""))
		if not known.row.is_empty():
			rows.append(_row(known.id, known.row))
	lines.append(_hashes)
	if not is_nan(_now):
		lines.append(_frame_line(rows))
	return _stamped("".join(lines))


func _map_line() -> String:
	return _map if _grid.is_empty() else _with_key(_map, "rows", _grid)


func _stamped(lines: String) -> String:
	return lines if lines == "" or is_nan(_now) else _with_key(lines, _clock, _now)


func _understand(line: String, commands: Array[Dictionary]) -> void:
	var parser := JSON.new()
	if parser.parse(line) != OK or not parser.data is Dictionary:
		return
	var said: Dictionary = parser.data
	var verb := str(said.get("do"))
	if verb == "restart":
		commands.append({"kind": "restart"})
	elif verb == "order":
		var digits := _whole_id.search(line)  # Godot's parser would round a long id to a float
		var known: _Known = _units.get(digits.get_string(1) if digits else str(said.get("id")))
		var goal: Variant = said.get("goal")
		if (
			known
			and goal is Array
			and goal.size() == 2
			and _is_number(goal[0])
			and _is_number(goal[1])
			and _is_number(said.get("height", 0.0))
		):
			commands.append({"kind": "order", "unit": known.id, "x": goal[0], "y": goal[1]})
			if said.has("height"):
				commands.back()["height"] = said["height"]
	elif verb == "set":
		if _parameters.has(str(said.get("name"))) and _is_number(said.get("value")):
			_wishes[str(said.get("name"))] = float(said["value"])
	elif verb in ["pause", "resume", "step"]:
		_link.is_paused = verb != "resume"
		_link.steps = _link.steps + 1 if verb == "step" else 0


func _amount(item: Variant) -> Variant:
	return item if (item is int or item is float) and item >= 0 and item < INF else null


func _is_number(item: Variant) -> bool:
	return item is bool or (item is float and is_finite(item))


func _line(first: Dictionary, keys: Dictionary = {}) -> String:
	return _json(_shaped(first, keys)) + "\n"


func _shaped(first: Dictionary, keys: Dictionary) -> Dictionary:
	for key in keys:
		first[str(key)] = keys[key]
	var shapes: Dictionary = _SHAPES.get(first["e"], {})
	for key in shapes:
		if typeof(first.get(key)) != TYPE_NIL:
			first[key] = _fitted(first[key], shapes[key])
	return first


## Gives a value the shape that pathviz needs, with null for each number that it lacks.
func _fitted(item: Variant, shape: String) -> Variant:
	var is_id := item is int or item is String or item is StringName
	match shape:
		"number":
			return item if (item is int or item is float) and absf(item) <= _LARGEST else null
		"color":
			return item if item is Color or item is String or typeof(item) >= TYPE_ARRAY else null
		"id", "parent":
			return item if is_id else _fitted_list(item, "point") if shape == "parent" else null
		"link":
			return _fitted_link(item)
		"costs":
			return _fitted_costs(item)
	return _fitted_list(item, shape)


func _fitted_list(item: Variant, shape: String) -> Variant:
	item = _listed(item)
	var parts: Array = Array(item) if typeof(item) >= TYPE_ARRAY else [null]
	if shape == "integers":
		return parts if parts.all(func(part: Variant) -> bool: return part is int) else null
	if shape == "ids":
		return parts.filter(func(part: Variant) -> bool: return _fitted(part, "id") != null)
	if shape == "point" and parts.size() != 2 and parts.size() != 3:
		return [null, null]
	if shape == "rect" and parts.size() != 4:
		return [null, null, null, null]
	return parts.map(_fitted.bind(_ITEMS.get(shape, "number")))


func _fitted_link(item: Variant) -> Dictionary:
	var link := {"from": null, "to": null, "two_way": true}
	if item is Dictionary:
		for key in item:
			link[str(key)] = item[key]
	elif item is Array:
		for i in mini(item.size(), link.size()):
			link[link.keys()[i]] = item[i]
	link["from"] = _fitted(link["from"], "point")
	link["to"] = _fitted(link["to"], "point")
	link["two_way"] = true if link["two_way"] else false
	return link


## Costs are given by the area's number, or as a list that starts with area 0.
func _fitted_costs(item: Variant) -> Dictionary:
	var costs := {}
	var count: int = item.size() if typeof(item) >= TYPE_ARRAY else 0
	for area in item.keys() if item is Dictionary else range(count):
		if _fitted(item[area], "number") != null and item[area] > 0:
			costs[str(area)] = item[area]
	return costs


## Godot's own text for the numbers is many times quicker to make, and is used if it is exact.
func _row(id: Variant, numbers: Array) -> String:
	var text := str(numbers).substr(1).replace(" ", "")
	var is_plain := id is int and not numbers.is_empty() and not "n" in text  # as in nan and inf
	if is_plain and text.split_floats(",") == PackedFloat64Array(numbers):
		return "[" + str(id) + "," + text.replace(".0,", ",").replace(".0]", "]")
	return _json([id] + numbers)


func _frame_line(rows: PackedStringArray) -> String:
	return '{"e":"frame","units":[' + ",".join(rows) + "]}\n"


## Puts one more key in the first line.
func _with_key(lines: String, key: String, item: Variant) -> String:
	return "{" + _quoted(key) + ":" + _json(item) + "," + lines.substr(1)


## JSON.stringify will not do: some releases write nan, and some drop digits.
func _json(item: Variant, depth: int = 0) -> String:
	var parts := PackedStringArray()
	item = _listed(item) if depth < _DEEPEST else null
	match typeof(item):
		TYPE_NIL:
			return "null"
		TYPE_BOOL, TYPE_INT:
			return str(item)
		TYPE_FLOAT:
			return _number(item)
		TYPE_DICTIONARY:
			for key in item:
				parts.append(_quoted(str(key)) + ":" + _json(item[key], depth + 1))
			return "{" + ",".join(parts) + "}"
	if typeof(item) < TYPE_ARRAY:  # the packed arrays come after it
		return _quoted(str(item))
	for each in item:
		parts.append(_json(each, depth + 1))
	return "[" + ",".join(parts) + "]"


func _listed(item: Variant) -> Variant:
	match typeof(item):
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return [item.x, item.y]
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return [item.x, item.y, item.z]
		TYPE_RECT2, TYPE_RECT2I:
			return [item.position.x, item.position.y, item.size.x, item.size.y]
		TYPE_AABB:  # the rectangle of ground under it
			var depth := 2 if _is_on_xz else 1
			return [item.position.x, item.position[depth], item.size.x, item.size[depth]]
		TYPE_COLOR:
			return [item.r, item.g, item.b, item.a]
	return item


## Enough digits to read back exactly, down to 1e-15: String.num gives at most 32 decimals.
func _number(number: float) -> String:
	if not is_finite(number):
		return "null"
	if number == floorf(number) and absf(number) < 1e15:
		return str(int(number))
	var short := String.num(number, 6)
	if absf(number) < 1e9 and short.to_float() == number:
		return short
	var decimals := 17 - floori(log(absf(number)) / log(10.0))
	return String.num(number, clampi(decimals, 1, 32)).replace(",", ".")


func _quoted(text: String) -> String:
	text = text.replace("\\", "\\\\").replace('"', '\\"')
	if _control.search(text):
		for code in range(1, 32):
			text = text.replace(String.chr(code), "\\" + "u%04x" % code)
	return '"' + text + '"'


class _Known:
	var id: Variant
	var row := []
	var lines := {}

	## Says if the numbers are news. As pathviz reads a row, what is missing or null has not changed.
	func take(numbers: Array) -> bool:
		if numbers == row:
			return false
		var is_news := numbers.size() > row.size()
		for i in numbers.size():
			if i == row.size():
				row.append(numbers[i])
			elif numbers[i] != row[i]:
				is_news = true
				row[i] = numbers[i] if is_finite(numbers[i]) else row[i]
		return is_news


## Part of the ring, with the scene at its start.
class _Span:
	var scene := ""
	var ticks := PackedStringArray()
	var size := 0
	var ends_at := 0.0


## A trace on the disk that always has the last minutes, so that it outlasts a game that is killed.
## Each tick goes to two files. When the younger is old enough, it replaces the older.
class _CrashFile:
	var _older: String
	var _younger: String
	var _duration: float
	var _header: String
	var _began := NAN  # the time of the younger file's first tick
	var _files: Array[FileAccess] = []

	func _init(file_path: String, duration: float, header: String) -> void:
		_older = file_path
		_younger = _named("next")
		_duration = duration
		_header = header
		if FileAccess.file_exists(_older):
			DirAccess.rename_absolute(_older, _named("previous"))

	func begin(scene: String, now: float) -> void:
		_files.clear()
		_began = now
		if not (_start(_older, scene) and _start(_younger, scene)):
			push_warning("pathviz cannot write " + _older)

	func add(text: String, scene: Callable, now: float) -> void:
		_began = now if is_nan(_began) else _began
		for file in _files:
			file.store_string(text)
			file.flush()
		var is_full: bool = not _files.is_empty() and _files.back().get_position() > _CRASH_BYTES
		if is_full or now - _began >= _duration:
			_began = now
			_replace_older(scene.call())

	func close() -> void:
		_files.clear()
		if FileAccess.file_exists(_younger):
			DirAccess.remove_absolute(_younger)

	func _replace_older(scene: String) -> void:
		var is_whole := _files.size() == 2
		_files.clear()  # which closes them: Windows renames no open file
		if is_whole:
			DirAccess.rename_absolute(_younger, _older)  # if that fails, the older grows for longer
		var older: FileAccess = FileAccess.open(_older, FileAccess.READ_WRITE) if is_whole else null
		if older:
			older.seek_end()
			_files.append(older)
		else:
			_start(_older, scene)
		_start(_younger, scene)

	func _start(file_path: String, scene: String) -> bool:
		var file := FileAccess.open(file_path, FileAccess.WRITE)
		if file:
			file.store_string(_header + scene)
			file.flush()
			_files.append(file)
		return file != null

	func _named(word: String) -> String:
		return ("%s.%s.%s" % [_older.get_basename(), word, _older.get_extension()]).trim_suffix(".")


## The connection to a viewer, which is never waited for.
class _Link:
	var is_paused := false
	var steps := 0
	var owed := ""  # a header or a gap, which goes with the scene as soon as the outbox is empty
	var _host: String
	var _port: int
	var _greeting: String
	var _peer: StreamPeerTCP
	var _is_up := false
	var _retry_at := 0
	var _limit := 0
	var _outbox := PackedByteArray()
	var _inbox := PackedByteArray()

	func _init(host: String, port: int, greeting: String) -> void:
		_host = host
		_port = port
		_greeting = greeting

	func hang_up() -> void:
		if _peer:
			_peer.disconnect_from_host()
		_peer = null
		_is_up = false
		is_paused = false
		steps = 0
		_outbox.clear()
		_inbox.clear()

	func send(text: String, scene: Callable) -> void:
		if not _is_through():
			return
		if text != "" and owed == "" and _outbox.size() > _limit:
			owed = _GAP
		if owed == "":
			_outbox.append_array(text.to_utf8_buffer())
		_push()
		if _is_up and owed != "" and _outbox.is_empty():
			var opening: String = owed + scene.call()
			_outbox = opening.to_utf8_buffer()
			_limit = _outbox.size() + _BACKLOG
			owed = ""
			_push()

	func receive() -> PackedStringArray:
		var count: int = _peer.get_available_bytes() if _is_through() else 0
		if count <= 0:
			return PackedStringArray()
		var bytes: PackedByteArray = _peer.get_partial_data(mini(count, _LONGEST_COMMAND))[1]
		bytes = _inbox.slice(0, _LONGEST_COMMAND) + bytes
		var end := bytes.rfind(_NEWLINE) + 1
		_inbox = bytes.slice(end)
		return bytes.slice(0, end).get_string_from_utf8().split("\n", false)

	## Dials once a second, and notices when the viewer has gone.
	func _is_through() -> bool:
		if _peer == null and Time.get_ticks_msec() >= _retry_at and _host.is_valid_ip_address():
			_retry_at = Time.get_ticks_msec() + 1000
			_peer = StreamPeerTCP.new()
			_peer.connect_to_host(_host, _port)
		if _peer == null:
			return false
		_peer.poll()
		if _peer.get_status() in [StreamPeerTCP.STATUS_NONE, StreamPeerTCP.STATUS_ERROR]:
			hang_up()
		elif _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED and not _is_up:
			_peer.set_no_delay(true)
			_is_up = true
			owed = _greeting
		return _is_up

	func _push() -> void:
		if _outbox.is_empty():
			return
		var result: Array = _peer.put_partial_data(_outbox)
		if result[0] != OK:
			hang_up()
		elif result[1] > 0:
			_outbox = _outbox.slice(result[1])
