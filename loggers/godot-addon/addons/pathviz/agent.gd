extends RefCounted
## Logs one NavigationAgent2D or NavigationAgent3D as a unit: its orders, searches, path and state.
##
## Several of an agent's getters update it: they may search, advance along the path and emit
## signals. So none of these is ever called: is_navigation_finished, get_next_path_position,
## get_final_position and is_target_reachable. The agent's signals say the same.

const AgentSettings := preload("agent_settings.gd")
const PathvizMotion := preload("motion.gd")
const PathvizLogger := preload("pathviz.gd")
const Vectors := preload("vectors.gd")

const _NOT_ASKED := "it has a target_position, but the game has not called get_next_path_position()"
const _NO_PATH := "Godot found no path: no region is on its map and navigation_layers"
const _DROPPED := "Godot dropped a target_position that was set in target_reached. Set it deferred"
const _CANCELLED := "the game cancelled its order by changing its target_position"
const _UNREACHABLE := "navigation finished at the end of its path, short of its target_position"
const _LEFT_STANDING := "the game has stopped moving it along its path"
const _STANDS_FOR := 0.25  # seconds, after which its game has stopped a unit on purpose
const _MOST_SEARCHES := 16  # that are kept for one frame
const _SETTINGS_EVERY := 15  # frames. Reading them on every frame would cost more than all the rest

## The scenes and scripts of units that have walked. In those, the game's code for moving works.
static var _kinds_that_walk := {}

var id := 0  # 0 until it is spawned
var node: Node
var body: Node  # the agent's parent, which the game moves
var map: RID
var is_3d: bool
var neighbours := []  # their ids, as last logged

var _motion: PathvizMotion
var _is_on_shown_map := false
var _frames := 0
var _settings := {}
var _area_rules := ""
var _kind: Variant  # the body's scene, or else the instance id of its script or of itself
var _seconds_left_standing := 0.0
var _target: Variant  # as last seen
var _goal: Variant  # as last logged, or null for no order
var _is_cancelled := false  # its order ended because the target changed
var _state := []
var _has_been_sent := false  # a target_position of zero may also mean that there never was one
var _frames_unasked := 0  # in which it had no path, and did not search for one
var _path: Variant = []
var _waypoint := -1
var _search_count := 0

# What the agent's signals have said.
var _searches: Array[Dictionary] = []  # since the last frame
var _searched_for: Variant
var _is_reached := false
var _is_finished := false
var _dropped_target: Variant  # one that was set just before navigation finished, which forgets it


func _init(agent: Node) -> void:
	node = agent
	is_3d = agent.is_class("NavigationAgent3D")
	_motion = PathvizMotion.new(agent)
	agent.path_changed.connect(_on_path_changed)
	agent.target_reached.connect(_on_target_reached)
	agent.navigation_finished.connect(_on_navigation_finished)


func is_present() -> bool:
	if not is_instance_valid(node) or not node.is_inside_tree():
		return false
	return node.get_parent().is_class("Node3D" if is_3d else "Node2D")


## False while the game has paused the unit or disabled it.
func is_running() -> bool:
	return node.get_parent().can_process()


## True if it has a path to follow, and is exactly where it was last logged.
func is_yet_to_move() -> bool:
	return id != 0 and is_instance_valid(body) and _goal != null and not _motion.has_moved()


## True if it is new, or has another parent, or has moved on to the map that is shown or off it.
func needs_spawn(shown_map: RID) -> bool:
	map = node.get_navigation_map()
	var has_same_body := is_instance_valid(body) and body == node.get_parent()
	return id == 0 or not has_same_body or _is_on_shown_map != (map == shown_map)


func spawn(logger: PathvizLogger, new_id: int, shown_map: RID) -> void:
	id = new_id
	body = node.get_parent()
	_is_on_shown_map = map == shown_map
	_motion.begin(body)
	_frames = 0
	_settings = {}
	_seconds_left_standing = 0.0
	_kind = body.scene_file_path
	if _kind.is_empty():
		_kind = body.get_script().get_instance_id() if body.get_script() else body.get_instance_id()
	_goal = null
	_is_cancelled = false
	_state = []
	neighbours = []
	_waypoint = -1
	var scene := body.scene_file_path.get_file().get_basename()
	var keys := {"type": scene if scene else body.get_class(), "origin": str(body.get_path())}
	if not _is_on_shown_map:
		keys.merge({"domain": "another map", "layer": "map %d" % map.get_id()})
	var radius: float = AgentSettings.of(node, body)["radius"]
	if is_3d:
		keys["height"] = Vectors.rounded(node.height)
		logger.spawn_3d(id, body.global_position, radius, keys)
	else:
		logger.spawn(id, body.global_position.x, body.global_position.y, radius, keys)
	_path = node.get_current_navigation_path()
	if _searches.is_empty() and not _path.is_empty():
		_has_been_sent = true
		_log_path(logger, body.global_position, node.target_position, {})


func leave(logger: PathvizLogger) -> void:
	if logger and id:
		logger.remove(id)
	id = 0


func log_frame(
	logger: PathvizLogger, delta: float, area_rules: String, ids_of_bodies: Dictionary
) -> void:
	var is_settings_frame := _frames == 0 or (_frames + id) % _SETTINGS_EVERY == 0
	is_settings_frame = is_settings_frame or area_rules != _area_rules
	_area_rules = area_rules
	_frames += 1
	if _is_at_rest() and not is_settings_frame:
		return
	_follow_target()
	_log_order(logger)
	_log_searches(logger)
	var is_moving: bool = _goal != null and not (_is_finished or _path.is_empty()) and is_running()
	var was_avoiding := _motion.is_avoiding
	var was_held := _is_held()
	var has_changed := _motion.measure(delta, _log_waypoint(logger) if is_moving else null, was_held)
	_time_standing(delta, is_moving)
	if has_changed or _is_held() != was_held:
		logger.move_row(id, _motion.row(_is_held()))
	if is_settings_frame or _motion.is_avoiding != was_avoiding:
		_log_settings(logger)
	var state := _moving_state(ids_of_bodies) if is_moving and not _is_held() else _standing_state()
	if state != _state:
		_state = state
		logger.state(id, state[0], state[1])


func _on_path_changed() -> void:
	if not node.target_position.is_finite():  # which is how some games say that there is no target
		return
	_searched_for = node.target_position
	_dropped_target = null
	_has_been_sent = true
	_is_reached = false
	_is_finished = false
	var start: Variant = node.get_parent().global_position
	var path: Variant = node.get_current_navigation_path()
	_searches.append({"from": start, "to": _searched_for, "path": path})
	if _searches.size() > _MOST_SEARCHES:
		_searches.pop_front()


func _on_target_reached() -> void:
	_is_reached = true


func _on_navigation_finished() -> void:
	_is_finished = true
	if node.target_position != _searched_for:
		_dropped_target = node.target_position


## True if nothing has happened to a unit that has no order.
func _is_at_rest() -> bool:
	var has_news: bool = not _searches.is_empty() or node.target_position != _target
	return _goal == null and not has_news and _motion.is_still()


## Godot has no call that stops an agent. A game that wants a unit to stand, say to attack, leaves
## its target as it is and stops moving it. That is a fault only if no such unit has ever walked.
func _time_standing(delta: float, is_moving: bool) -> void:
	if _motion.has_walked:
		_kinds_that_walk[_kind] = true
	var is_unasked: bool = _goal != null and _frames_unasked > 0 and _goal != _dropped_target
	var is_left: bool = (is_moving and _motion.is_left_standing) or (is_unasked and not _is_finished)
	is_left = is_left and _kinds_that_walk.has(_kind)
	_seconds_left_standing = _seconds_left_standing + delta if is_left else 0.0


func _is_held() -> bool:
	return _seconds_left_standing >= _STANDS_FOR


func _log_settings(logger: PathvizLogger) -> void:
	var settings := AgentSettings.of(node, body)
	if not _motion.is_avoiding:
		settings["wanted_is_derived"] = true
		settings.erase("max_speed")  # it limits only what velocity_computed answers
	if _area_rules and _is_on_shown_map:
		settings["area_rules"] = _area_rules
	if settings != _settings:
		_settings = settings
		logger.unit(id, "settings", settings)


## Notices a new target, and an arrival that the game has not asked the agent about.
func _follow_target() -> void:
	var target: Variant = node.target_position
	if target != _target and target.is_finite():
		_has_been_sent = _has_been_sent or not target.is_zero_approx()
		if target != _searched_for:
			_is_reached = false
			_is_finished = false
	_target = target
	if node.is_target_reached() or _is_near(target):
		_is_reached = true


func _is_near(target: Variant) -> bool:
	return body.global_position.distance_to(target) < node.target_desired_distance


func _log_order(logger: PathvizLogger) -> void:
	var goal: Variant = null
	if _has_been_sent and _target.is_finite() and not _is_reached:
		goal = _target
	if goal == _goal:
		return
	_is_cancelled = goal == null and _goal != _target and not _is_near(_goal)
	_goal = goal
	if goal == null:
		logger.unit(id, "order", {"goal": null})
	else:
		var reach := Vectors.rounded(node.target_desired_distance)
		logger.unit(id, "order", {"goal": Vectors.listed(goal), "range": reach})


func _log_searches(logger: PathvizLogger) -> void:
	for search in _searches:
		_search_count += 1
		var keys := {"id": id, "search_id": "%d.%d" % [id, _search_count], "graph": true}
		keys.merge({"from": Vectors.listed(search["from"]), "to": Vectors.listed(search["to"])})
		logger.event("search", keys)
		if _goal != null:
			_path = search["path"]
			_log_path(logger, search["from"], search["to"], {"search_id": keys["search_id"]})
	# A new target empties the path until the game next asks for it, which is usually a frame later.
	var is_unasked: bool = _searches.is_empty() and node.get_current_navigation_path().is_empty()
	_frames_unasked = _frames_unasked + 1 if is_unasked else 0
	if not _path.is_empty() and (_frames_unasked > 1 or _goal == null):
		_path = []
		logger.unit(id, "path")
	_searches.clear()


func _log_path(logger: PathvizLogger, start: Variant, target: Variant, keys: Dictionary) -> void:
	_waypoint = -1
	if _path.is_empty():
		logger.unit(id, "path")
		return
	if _falls_short(start, target):
		keys["partial"] = true
	logger.path(id, Vectors.all_listed(_path), keys)


## True if the agent's own rule calls the target unreachable, unless that is only because the target
## is as high above the mesh as the unit is. The path is then whole, and the height offset is wrong.
func _falls_short(start: Variant, target: Variant) -> bool:
	var gap: float = _lowered(_path[-1]).distance_to(target)
	if is_3d:
		gap = minf(gap, target.distance_to(_path[-1] + Vector3(0, start.y - _path[0].y, 0)))
	return gap > node.target_desired_distance


## Logs the waypoint that the agent is heading for, and returns its place.
func _log_waypoint(logger: PathvizLogger) -> Variant:
	var index := mini(node.get_current_navigation_path_index(), _path.size() - 1)
	if index != _waypoint:
		_waypoint = index
		logger.unit(id, "waypoint", {"index": index})
	return _lowered(_path[index])


func _lowered(waypoint: Variant) -> Variant:
	return waypoint - Vector3(0, node.path_height_offset, 0) if is_3d else waypoint


func _moving_state(ids_of_bodies: Dictionary) -> Array:
	if not is_instance_valid(_motion.blocker):
		return ["moving", {}]
	var blocker := _motion.blocker
	var keys := {"why": 'its body collides with "%s"' % blocker.name}
	if ids_of_bodies.has(blocker.get_instance_id()):
		keys["blocked_by"] = ids_of_bodies[blocker.get_instance_id()]
	return ["moving", keys]


func _standing_state() -> Array:
	if not is_running():
		return ["holding", {"why": "the game has paused or disabled it"}]
	if _is_held():
		return ["holding", {"why": _LEFT_STANDING}]
	if _is_finished and not _is_reached:
		return ["failed", {"why": _UNREACHABLE}]
	if _goal != null:
		return ["waiting", {"why": _why_it_has_no_path()}]
	return ["idle", {"why": _CANCELLED} if _is_cancelled else {}]


func _why_it_has_no_path() -> String:
	if _frames_unasked == 0:
		return _NO_PATH
	return _DROPPED if _goal == _dropped_target else _NOT_ASKED
