extends Node
## The autoload. It finds every navigation agent, and logs them and their ground each physics frame.
##
## It reads the game just before a physics frame starts. All of the frame before is then done:
##
##   _physics_process -> avoidance -> velocity_computed -> physics -> _process -> (read here)
##
## After a slow frame, Godot runs several physics frames with no _process between them. A unit that
## is moved in _process stands still for those, and then seems to jump. So they are logged as one.

# A type is looked for first among the game's own classes, so each that is used as one has a prefix.
const PathvizAgent := preload("agent.gd")
const AgentSettings := preload("agent_settings.gd")
const Controls := preload("controls.gd")
const PathvizGround := preload("ground.gd")
const Neighbours := preload("neighbours.gd")
const PathvizObstacle := preload("obstacle.gd")
const Options := preload("options.gd")
const PathvizLogger := preload("pathviz.gd")

const MAP_GROUP := "pathviz_map"  # an agent in this group chooses the navigation map that is shown

## For your own notes and drawings. It is null until there is an agent, and while the add-on is off.
var logger: PathvizLogger

var _agents := {}  # by the instance id of its node
var _obstacles := {}  # likewise
var _shown: Array[PathvizAgent] = []  # the agents of the trace, which is either 2D or 3D
var _is_3d := false
var _ground: PathvizGround
var _neighbours := Neighbours.new()
var _controls := Controls.new()
var _last_id := 0
var _traces := 0
var _time := 0.0  # game seconds, which stand still while the game is paused
var _delta := 0.0  # of the frame that is running, or 0 if the game is paused
var _unlogged := 0.0  # game seconds since the last frame that was logged
var _process_frames := -1  # as counted at the last physics frame
var _scene_id := 0


func _enter_tree() -> void:
	if not Options.is_on():
		return
	get_tree().node_added.connect(_on_node_added)
	get_tree().physics_frame.connect(_on_physics_frame)
	for node in get_tree().root.find_children("*", "", true, false):
		_on_node_added(node)


func _exit_tree() -> void:
	if get_tree().node_added.is_connected(_on_node_added):
		get_tree().node_added.disconnect(_on_node_added)
		get_tree().physics_frame.disconnect(_on_physics_frame)
	if logger:
		logger.close()
	logger = null


func _on_node_added(node: Node) -> void:
	var key := node.get_instance_id()
	if node.is_class("NavigationAgent2D") or node.is_class("NavigationAgent3D"):
		if not _agents.has(key):
			_agents[key] = PathvizAgent.new(node)
	elif node.is_class("NavigationObstacle2D") or node.is_class("NavigationObstacle3D"):
		if not _obstacles.has(key):
			_obstacles[key] = PathvizObstacle.new(node)


func _on_physics_frame() -> void:
	_forget_the_gone(_agents)
	_forget_the_gone(_obstacles)
	_choose_2d_or_3d()
	if logger == null:
		return
	_time += _delta
	_unlogged += _delta
	var has_processed := Engine.get_process_frames() != _process_frames
	_process_frames = Engine.get_process_frames()
	if _unlogged > 0 and (has_processed or not _shown.any(func(one): return one.is_yet_to_move())):
		_log_frame()
	if _controls.obey(logger, _shown, get_tree()):
		_restart()
	var is_running := not get_tree().paused or _shown.any(func(one): return one.is_running())
	_delta = get_physics_process_delta_time() if is_running else 0.0


func _forget_the_gone(watched: Dictionary) -> void:
	for key: int in watched.keys():
		if not watched[key].is_present():
			watched[key].leave(logger)
			watched.erase(key)


## Starts a trace when the first agent appears, and another if the game goes between 2D and 3D.
func _choose_2d_or_3d() -> void:
	_shown.assign(_of_this_trace(_agents))
	if _agents.is_empty() or (logger and not _shown.is_empty()):
		return
	var in_3d := _agents.values().filter(func(one): return one.is_3d)
	_is_3d = in_3d.size() * 2 >= _agents.size()
	_shown.assign(_of_this_trace(_agents))
	if logger:
		logger.close()
	_traces += 1
	_begin_run()
	var title := str(ProjectSettings.get_setting("application/config/name", ""))
	logger = PathvizLogger.new(title if title else "Godot", 0, _logger_options())
	_controls.forget_sliders()
	_log_frame()


func _of_this_trace(watched: Dictionary) -> Array:
	return watched.values().filter(func(one): return one.is_3d == _is_3d)


func _logger_options() -> Dictionary:
	var plane := "xz" if _is_3d else "xy"
	var columns := ["id", "x", "y", "z"] if _is_3d else ["id", "x", "y"]
	for velocity in ["wanted_", "avoided_", "actual_"]:
		columns.append_array([velocity + plane[0], velocity + plane[1]])
	var file: String = Options.value("file")
	if file and _traces > 1:
		file = "%s-%d.%s" % [file.get_basename(), _traces, file.get_extension()]
	var crash_file: String = Options.value("crash_file")
	for file_path in [file, crash_file]:
		if file_path.is_absolute_path():
			DirAccess.make_dir_recursive_absolute(file_path.get_base_dir())
	return {
		"port": Options.value("port"),
		"file": file,
		"crash_file": crash_file,
		"crash_seconds": Options.value("crash_seconds"),
		"about": "Godot " + Engine.get_version_info()["string"],
		"plane": plane,
		"columns": columns,
		"length_unit": "m" if _is_3d else "px",
		"collision": Options.value("collision"),
		"seam_gap": _ground.seam_gap(),
		"setting_names": AgentSettings.NAMES,
	}


func _restart() -> void:
	logger.restart()
	_begin_run()
	if get_tree().current_scene and get_tree().current_scene.scene_file_path:
		get_tree().reload_current_scene.call_deferred()


func _begin_run() -> void:
	for one: Variant in _agents.values() + _obstacles.values():
		one.id = 0
	_ground = PathvizGround.new(_is_3d)
	_ground.map = _busiest_map()
	_neighbours = Neighbours.new()
	_time = 0.0
	_delta = 0.0
	_unlogged = 0.0
	_last_id = 0
	_scene_id = 0


func _log_frame() -> void:
	_note_new_scene()
	_ground.map = _busiest_map()
	var layers := 0
	var ids_of_bodies := {}
	for agent in _shown:
		if agent.needs_spawn(_ground.map):
			agent.spawn(logger, agent.id if agent.id else _new_id(), _ground.map)
		if agent.map == _ground.map:
			layers |= agent.node.navigation_layers
		ids_of_bodies[agent.body.get_instance_id()] = agent.id
	_ground.log_changes(logger, layers)
	for agent in _shown:
		var area_rules := _ground.area_rules(agent.node.navigation_layers)
		agent.log_frame(logger, _unlogged, area_rules, ids_of_bodies)
	var obstacles := _of_this_trace(_obstacles)
	for obstacle: PathvizObstacle in obstacles:
		obstacle.log_frame(logger, _time, _new_id)
	_neighbours.log_some(logger, _shown, obstacles)
	logger.frame(roundf(_time * 1e6) / 1e6)
	_unlogged = 0.0


func _new_id() -> int:
	_last_id += 1
	return _last_id


func _note_new_scene() -> void:
	var scene := get_tree().current_scene
	if scene and scene.get_instance_id() != _scene_id:
		_scene_id = scene.get_instance_id()
		var title := scene.scene_file_path if scene.scene_file_path else str(scene.name)
		logger.event("note", {"text": "The scene is now " + title})


## Returns the navigation map with the most agents, but keeps to the last one while it has any.
func _busiest_map() -> RID:
	var counts := {}
	for agent in _shown:
		var map: RID = agent.node.get_navigation_map()
		if agent.node.is_in_group(MAP_GROUP):
			return map
		counts[map] = counts.get(map, 0) + 1
	if counts.is_empty() or (counts.has(_ground.map) and _ground.has_regions()):
		return _ground.map
	return counts.find_key(counts.values().max())
