extends RefCounted
## Carries out what the user asks for in the viewer. No other part of the add-on changes the game.

const PathvizLogger := preload("pathviz.gd")
const Vectors := preload("vectors.gd")

## The sliders, each with its limits in 3D. A length in 2D is this many pixels for each metre.
const _SLIDERS := {
	"path_desired_distance": [0.01, 5.0],
	"target_desired_distance": [0.01, 5.0],
	"path_height_offset": [-3.0, 3.0],
	"radius": [0.01, 5.0],
	"max_speed": [0.01, 30.0],
	"neighbor_distance": [0.1, 50.0],
	"time_horizon_agents": [0.0, 10.0],
}
const _PIXELS := 40.0

var _sliders := {}  # by name: its value and its limits
var _chosen := {}  # the values of those that the user has moved
var _tuned := {}  # the instance ids of the agents that have those values
var _is_holding := false  # true if we have paused the tree, and the game has not


## Call it before each physics frame. Returns true if the user asks for a restart.
func obey(logger: PathvizLogger, agents: Array, tree: SceneTree) -> bool:
	var wants_restart := false
	for command in logger.poll():
		if command["kind"] == "restart":
			wants_restart = true
		else:
			_order(agents, command)
	if not agents.is_empty():
		_read_sliders(logger, agents[0].node)
		_tune(agents)
	_hold(tree, not logger.may_tick())
	return wants_restart


func forget_sliders() -> void:
	_sliders.clear()
	_chosen.clear()


func _order(agents: Array, command: Dictionary) -> void:
	for agent: Variant in agents:
		if agent.id != command["unit"]:
			continue
		if agent.is_3d:
			var height: float = agent.node.get_parent().global_position.y
			if command.has("height"):
				height = command["height"] - agent.node.path_height_offset
			agent.node.target_position = Vector3(command["x"], height, command["y"])
		else:
			agent.node.target_position = Vector2(command["x"], command["y"])


func _read_sliders(logger: PathvizLogger, first_agent: Node) -> void:
	if _sliders.is_empty():
		_make_sliders(first_agent)
	for name: String in _sliders:
		var slider: Array = _sliders[name]
		var value: float = logger.parameter(name, slider[0], slider[1], slider[2])
		if value != slider[0]:
			slider[0] = value
			_chosen[name] = value
			_tuned.clear()


func _make_sliders(agent: Node) -> void:
	for name: String in _SLIDERS:
		if name in agent:
			var is_in_pixels := agent.is_class("NavigationAgent2D") and not name.begins_with("time")
			var scale := _PIXELS if is_in_pixels else 1.0
			var value := Vectors.rounded(agent.get(name))
			var low := minf(_SLIDERS[name][0] * scale, value)
			_sliders[name] = [value, low, maxf(_SLIDERS[name][1] * scale, value)]


## Gives the chosen values to each agent once, so that later agents get them too.
func _tune(agents: Array) -> void:
	if _chosen.is_empty():
		return
	var tuned := {}
	for agent: Variant in agents:
		var key: int = agent.node.get_instance_id()
		tuned[key] = true
		if not _tuned.has(key):
			for name: String in _chosen:
				agent.node.set(name, _chosen[name])
	_tuned = tuned


func _hold(tree: SceneTree, should_hold: bool) -> void:
	if should_hold and not tree.paused:
		tree.paused = true
		_is_holding = true
	elif _is_holding and not should_hold:
		tree.paused = false
		_is_holding = false
