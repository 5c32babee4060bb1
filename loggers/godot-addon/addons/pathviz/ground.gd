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
var _areas := {1.0: 0}  # a number for each travel cost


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
	logger: PathvizLogger, name: String, polygons: Array, cost: float, radius: float
) -> void:
	var keys := {"part": name}
	if is_finite(radius):
		keys["agent_radius"] = Vectors.rounded(radius)
	if cost != 1.0:
		var area: int = _areas.get_or_add(cost, _areas.size())
		keys["areas"] = polygons.map(func(_polygon): return area)
		keys["area_costs"] = {area: maxf(cost, 0.001)}
	logger.navmesh(polygons, keys)


func _log_links(logger: PathvizLogger, links: Array, layers: int) -> void:
	var usable := []
	for link: RID in links:
		if _server.link_get_enabled(link) and _server.link_get_navigation_layers(link) & layers:
			var start := Vectors.listed(_server.link_get_start_position(link))
			var end := Vectors.listed(_server.link_get_end_position(link))
			usable.append([start, end, _server.link_is_bidirectional(link)])
	logger.navmesh([], {"part": "links", "links": usable})
