extends RefCounted
## Logs one NavigationObstacle2D or NavigationObstacle3D that agents avoid.
##
## Paths go straight through an obstacle, so it is no part of the ground. Godot avoids one with a
## radius as it does an agent, so that one is a unit, which a finding can name. An outline is drawn.

const PathvizLogger := preload("pathviz.gd")
const Vectors := preload("vectors.gd")

const _DRAWN_FOR := 0.5  # seconds

var id := 0  # 0 unless it is a unit
var node: Node
var is_3d: bool

var _server: Object
var _radius := 0.0
var _position: Variant
var _drawn_at := -INF


func _init(obstacle: Node) -> void:
	node = obstacle
	is_3d = obstacle.is_class("NavigationObstacle3D")
	_server = Engine.get_singleton("NavigationServer3D" if is_3d else "NavigationServer2D")


func is_present() -> bool:
	return is_instance_valid(node) and node.is_inside_tree()


func leave(logger: PathvizLogger) -> void:
	if logger and id:
		logger.remove(id)
	id = 0


func log_frame(logger: PathvizLogger, time: float, new_id: Callable) -> void:
	var radius: float = _server.obstacle_get_radius(node.get_rid())  # which has the node's scale
	if node.avoidance_enabled and radius > 0:
		_log_as_unit(logger, radius, new_id)
	else:
		leave(logger)
	if node.avoidance_enabled and absf(time - _drawn_at) >= _DRAWN_FOR:
		_drawn_at = time
		_draw_outline(logger)


func _log_as_unit(logger: PathvizLogger, radius: float, new_id: Callable) -> void:
	var at: Variant = node.global_position
	if id == 0:
		id = new_id.call()
		_radius = 0.0
		_position = null
		# With no layer, it is not reported for standing off the mesh or on another obstacle.
		var keys := {"type": "obstacle", "origin": str(node.get_path()), "layer": null}
		if is_3d:
			logger.spawn_3d(id, at, radius, keys.merged({"height": node.height}))
		else:
			logger.spawn(id, at.x, at.y, radius, keys)
		logger.state(id, "holding", {"why": "it is a " + node.get_class()})
	if radius != _radius:
		_radius = radius
		logger.unit(id, "settings", {"radius": Vectors.rounded(_radius)})
	if at != _position:
		_position = at
		logger.move_row(id, Vectors.listed(at))


func _draw_outline(logger: PathvizLogger) -> void:
	if node.vertices.size() > 1:
		var points := Vectors.all_listed(node.global_transform * node.vertices)
		var keys := {"shape": "polyline", "points": points, "closed": true, "color": "orange"}
		logger.event("draw", keys.merged({"layer": "obstacles", "seconds": _DRAWN_FOR}))
