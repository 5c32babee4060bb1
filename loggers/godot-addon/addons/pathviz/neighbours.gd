extends RefCounted
## Works out whom each agent avoids. Godot does not tell, so this follows the rule in its source.
##
## An agent avoids the nearest max_neighbors within its neighbor_distance, among those on its map
## that are in its avoidance_mask and have at least its avoidance_priority. Unless it uses 3D
## avoidance, it also ignores those that are wholly above or below it.

const PathvizLogger := preload("pathviz.gd")

const _EVERY := 6  # frames from one look to the next
const _MOST_PAIRS := 6000  # in one look. In a large crowd, the agents take turns
const _MOST_KEPT := 16  # by pathviz

var _frames := 0
var _turn := 0


## Each of avoided has an id and a node, which is an agent or a round obstacle.
func log_some(logger: PathvizLogger, agents: Array, avoided: Array) -> void:
	_frames += 1
	if _frames % _EVERY != 0 or agents.is_empty():
		return
	var discs := {}
	for one: Variant in avoided:
		if one.node.avoidance_enabled and one.node.get_parent().can_process():
			discs[one.id] = _Disc.new(one.id, one.node)
	var others: Array[_Disc] = []
	others.assign(discs.values())
	for i in clampi(ceili(float(_MOST_PAIRS) / maxi(others.size(), 1)), 1, agents.size()):
		_turn = (_turn + 1) % agents.size()
		var agent: Variant = agents[_turn]
		var ids := _nearest(agent.node, discs[agent.id], others) if discs.has(agent.id) else []
		if ids != agent.neighbours:
			agent.neighbours = ids
			logger.unit(agent.id, "neighbours", {"ids": ids})


func _nearest(agent: Node, own: _Disc, others: Array[_Disc]) -> Array:
	var reach: float = agent.neighbor_distance ** 2
	var mask: int = agent.avoidance_mask
	var near := PackedVector2Array()  # the distance squared, and the index among the others
	for i in others.size():
		var other := others[i]
		var distance := own.centre.distance_squared_to(other.centre)
		if distance < reach and mask & other.layers and own.heeds(other):
			near.append(Vector2(distance, i))
	near.sort()
	var ids := []
	for i in mini(near.size(), mini(agent.max_neighbors, _MOST_KEPT)):
		ids.append(others[int(near[i].y)].id)
	return ids


## An agent or an obstacle, as avoidance sees it.
class _Disc:
	var id: int
	var centre: Vector3  # with no height, unless it uses 3D avoidance
	var layers: int
	var _map: RID
	var _priority := 1.0
	var _is_sphere := false
	var _bottom := 0.0
	var _top := 0.0

	func _init(unit_id: int, node: Node) -> void:
		id = unit_id
		layers = node.avoidance_layers
		_map = node.get_navigation_map()
		var is_agent := "avoidance_priority" in node
		var at: Variant = (node.get_parent() if is_agent else node).global_position
		if is_agent:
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
		if other == self or other._map != _map or other._is_sphere != _is_sphere:
			return false
		return _priority <= other._priority and _bottom <= other._top and _top >= other._bottom
