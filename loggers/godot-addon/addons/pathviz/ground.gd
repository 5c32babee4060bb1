extends RefCounted
## Logs the regions and links of one navigation map, and logs again those that change.
##
## The navigation server lists a map's regions, but not their polygons. Those are read from the node
## that owns each region.

const Parts := preload("parts.gd")
const PathvizLogger := preload("pathviz.gd")
const Vectors := preload("vectors.gd")

const _REGIONS_A_FRAME := 200  # a map with more is read less often, if it changes on every frame
const _UNREADABLE := (
	"pathviz shows no navmesh, because %d of the map's regions belong to no NavigationRegion,"
	+ " TileMapLayer, TileMap or GridMap. Godot does not give out their polygons."
)

var map: RID

var _server: Object
var _version := []  # of the map, when it was last read
var _frames_to_wait := 0
var _region_count := 0
var _is_readable := true
var _owners := {}  # by instance id: what its parts were made from, and their names
var _areas := {[1.0, 1]: 0}  # a number for each pair of a travel cost and navigation layers
var _used_areas := {}  # the navigation layers of each area that has been logged
var _rules := {}  # by an agent's navigation layers


func _init(is_3d: bool) -> void:
	_server = Engine.get_singleton("NavigationServer3D" if is_3d else "NavigationServer2D")


func has_regions() -> bool:
	return _region_count > 0


## Returns the widest gap across which the map joins two regions.
func seam_gap() -> Variant:
	if map.is_valid() and _server.map_get_use_edge_connections(map):
		var margin := Vectors.rounded(_server.map_get_edge_connection_margin(map))
		return margin if margin > 0 else null
	return null


## Returns the areas that an agent with these navigation layers may not enter, as in "1:barred".
func area_rules(layers: int) -> String:
	if not _rules.has(layers):
		var barred := _used_areas.keys().filter(func(area): return not _used_areas[area] & layers)
		_rules[layers] = " ".join(barred.map(func(area): return "%d:barred" % area))
	return _rules[layers]


## Regions and links on none of these navigation layers are left out, since no agent can use them.
## But if that is true of every region, all are shown.
func log_changes(logger: PathvizLogger, layers: int) -> void:
	_frames_to_wait -= 1
	var exists: bool = map in _server.get_maps()
	if layers == 0:
		layers = _version[2] if _version else -1
	var version := [map, _server.map_get_iteration_id(map) if exists else 0, layers]
	if version == _version or _frames_to_wait > 0:
		return
	_version = version
	var regions: Array = _server.map_get_regions(map) if exists else []
	_region_count = regions.size()
	_frames_to_wait = floori(float(_region_count) / _REGIONS_A_FRAME)
	if not regions.any(func(region): return _server.region_get_navigation_layers(region) & layers):
		layers = -1
	_log_regions(logger, _by_owner(logger, regions, layers), layers)
	_log_links(logger, _server.map_get_links(map) if exists and _is_readable else [], layers)


## Returns the usable regions of each node. If any cannot be read it returns none, since a navmesh
## with holes would give false findings.
func _by_owner(logger: PathvizLogger, regions: Array, layers: int) -> Dictionary:
	var owned := {}
	for region: RID in regions:
		if (
			_server.region_get_enabled(region)
			and _server.region_get_navigation_layers(region) & layers
		):
			owned.get_or_add(_server.region_get_owner_id(region), []).append(region)
	var unreadable := 0
	for key: int in owned.keys():
		var owner := instance_from_id(key)
		if key == 0 or (owner and not Parts.can_read(owner)):
			unreadable += owned[key].size()
		elif owner == null or not owner.is_inside_tree():  # the server has yet to hear of that
			owned.erase(key)
	if unreadable and _is_readable:
		push_warning(_UNREADABLE % unreadable)
		logger.event("note", {"text": _UNREADABLE % unreadable})
	_is_readable = unreadable == 0
	return owned if _is_readable else {}


func _log_regions(logger: PathvizLogger, owned: Dictionary, layers: int) -> void:
	var before := _owners
	_owners = {}
	var radius := INF
	for key: int in owned:
		radius = minf(radius, Parts.baked_radius(instance_from_id(key)))
	var names := {}
	for key: int in owned:
		var owner: Node = instance_from_id(key)
		var source := [Parts.fingerprint(owner), owned[key], layers, radius]
		if before.has(key) and before[key]["source"] == source:
			_owners[key] = before[key]
		else:
			var parts := Parts.of(owner, owned[key], layers)
			var cost: float = _server.region_get_travel_cost(owned[key][0])
			for name: String in parts:
				_log_part(logger, name, parts[name], Vectors.rounded(cost), radius)
			_owners[key] = {"source": source, "parts": parts.keys()}
		for name: String in _owners[key]["parts"]:
			names[name] = true
	for old: Dictionary in before.values():
		for name: String in old["parts"]:
			if not names.has(name):
				logger.navmesh([], {"part": name})


func _log_part(
	logger: PathvizLogger, name: String, part: Array, cost: float, radius: float
) -> void:
	var keys := {"part": name}
	if is_finite(radius):
		keys["agent_radius"] = Vectors.rounded(radius)
	var areas: Array = part[1].map(func(layers): return _area_of(cost, layers))
	if areas.any(func(area): return area != 0):
		keys["areas"] = areas
	if cost != 1.0:
		keys["area_costs"] = {}
		for area: int in areas:
			keys["area_costs"][area] = maxf(cost, 0.001)
	logger.navmesh(part[0], keys)


func _area_of(cost: float, layers: int) -> int:
	var area: int = _areas.get_or_add([cost, layers], _areas.size())
	if not _used_areas.has(area):
		_used_areas[area] = layers
		_rules.clear()
	return area


func _log_links(logger: PathvizLogger, links: Array, layers: int) -> void:
	var usable := []
	for link: RID in links:
		if _server.link_get_enabled(link) and _server.link_get_navigation_layers(link) & layers:
			var start := Vectors.listed(_server.link_get_start_position(link))
			var end := Vectors.listed(_server.link_get_end_position(link))
			var keys := {"from": start, "to": end, "two_way": _server.link_is_bidirectional(link)}
			keys["area"] = _area_of(1.0, _server.link_get_navigation_layers(link))
			usable.append(keys)
	logger.navmesh([], {"part": "links", "links": usable})
