extends RefCounted
## Works out whom each agent avoids. Godot does not tell, so this follows the rule in its source.
##
## An agent avoids the nearest max_neighbors within its neighbor_distance, among those on its map
## that are in its avoidance_mask and have at least its avoidance_priority. Unless it uses 3D
## avoidance, it also ignores those that are wholly above or below it.

const PathvizLogger := preload("pathviz.gd")

const _EVERY := 12  # frames. The agents take turns in these, so that no frame has all the work
const _MOST_KEPT := 16  # by pathviz

var _frames := 0
var _discs: Array[_Disc] = []  # from west to east, as they were when the turns began


## An obstacle counts if it is a unit.
func log_some(logger: PathvizLogger, agents: Array, obstacles: Array) -> void:
	var turn := _frames % _EVERY
	_frames += 1
	if turn == 0:
		_take_discs(logger, agents, obstacles)
	for i in range(turn, _discs.size(), _EVERY):
		if "neighbours" in _discs[i].unit:
			_log(logger, _discs[i].unit, _nearest(i))


func _take_discs(logger: PathvizLogger, agents: Array, obstacles: Array) -> void:
	var discs := []
	var order := PackedVector2Array()
	for unit: Variant in agents + obstacles.filter(func(obstacle): return obstacle.id != 0):
		if unit.node.avoidance_enabled and unit.node.get_parent().can_process():
			discs.append(_Disc.new(unit))
			if discs[-1].centre.is_finite():
				order.append(Vector2(discs[-1].centre.x, discs.size() - 1))
		elif "neighbours" in unit:
			_log(logger, unit, [])
	order.sort()
	_discs.clear()
	for entry in order:
		_discs.append(discs[int(entry.y)])


func _log(logger: PathvizLogger, agent: Variant, ids: Array) -> void:
	if ids != agent.neighbours:
		agent.neighbours = ids
		logger.unit(agent.id, "neighbours", {"ids": ids})


## Looks east and west in turn, until all the rest are further off than those it has.
func _nearest(index: int) -> Array:
	var own := _discs[index]
	var reach := own.reach if own.most > 0 else 0.0
	var distances := PackedFloat64Array()  # squared, as the reach is
	var ids := []
	var is_in_reach := true
	var offset := 0
	while is_in_reach:
		offset += 1
		is_in_reach = false
		for i: int in [index - offset, index + offset]:
			if i < 0 or i >= _discs.size():
				continue
			var apart := _discs[i].centre - own.centre
			is_in_reach = is_in_reach or apart.x * apart.x < reach
			var distance := apart.length_squared()
			if distance < reach and own.heeds(_discs[i]):
				var place := distances.bsearch(distance, false)
				distances.insert(place, distance)
				ids.insert(place, _discs[i].unit.id)
				if ids.size() >= own.most:
					reach = distances[own.most - 1]
	return ids.slice(0, own.most).filter(func(id): return id != 0)


## An agent or an obstacle, as avoidance sees it.
class _Disc:
	var unit: Variant
	var centre: Vector3  # with no height, unless it uses 3D avoidance
	var reach := 0.0  # squared
	var most := 0
	var _mask := 0
	var _layers: int
	var _map: RID
	var _priority := 1.0
	var _is_sphere := false
	var _bottom := 0.0
	var _top := 0.0

	func _init(watched: Variant) -> void:
		unit = watched
		var node: Node = watched.node
		_layers = node.avoidance_layers
		_map = node.get_navigation_map()
		var is_agent := "avoidance_priority" in node
		var at: Variant = (node.get_parent() if is_agent else node).global_position
		if is_agent:
			reach = node.neighbor_distance ** 2
			most = mini(node.max_neighbors, _MOST_KEPT)
			_mask = node.avoidance_mask
			_priority = node.avoidance_priority
		if at is Vector2:
			centre = Vector3(at.x, 0, at.y)
		elif node.use_3d_avoidance:
			_is_sphere = true
			centre = at
		else:
			centre = Vector3(at.x, 0, at.z)
			_bottom = at.y
			_top = at.y + node.height

	func heeds(other: _Disc) -> bool:
		if _mask & other._layers == 0 or other._map != _map or other._is_sphere != _is_sphere:
			return false
		return _priority <= other._priority and _bottom <= other._top and _top >= other._bottom
