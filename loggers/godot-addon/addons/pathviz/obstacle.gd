extends RefCounted
## Logs one NavigationObstacle2D or NavigationObstacle3D that agents avoid.
##
## Paths go straight through an obstacle, so it is no part of the ground. Godot avoids one with a
## radius as it does an agent, so that one is a unit, which a finding can name. An outline is drawn.

const TraceLogger := preload("pathviz.gd")
const Vectors := preload("vectors.gd")

const _DRAWN_FOR := 0.5  # seconds

var id := 0  # 0 unless it is a unit
var node: Node
var is_3d: bool

var _radius := 0.0
var _position: Variant
var _drawn_at := -INF


func _init(obstacle: Node) -> void:
	node = obstacle
	is_3d = obstacle.is_class("NavigationObstacle3D")


func is_present() -> bool:
	return is_instance_valid(node) and node.is_inside_tree()


func leave(logger: TraceLogger) -> void:
	if logger and id:
		logger.remove(id)
	id = 0


func log_frame(logger: TraceLogger, time: float, new_id: Callable) -> void:
	if node.avoidance_enabled and node.radius > 0:
		_log_as_unit(logger, new_id)
	else:
		leave(logger)
	if node.avoidance_enabled and absf(time - _drawn_at) >= _DRAWN_FOR:
		_drawn_at = time
		_draw_outline(logger)


func _log_as_unit(logger: TraceLogger, new_id: Callable) -> void:
	var at: Variant = node.global_position
	if id == 0:
		id = new_id.call()
		_radius = 0.0
		_position = null
		# With no layer, it is not reported for standing off the mesh or on another obstacle.
		var keys := {"type": "obstacle", "origin": str(node.get_path()), "layer": null}
		if is_3d:
			logger.spawn_3d(id, at, node.radius, keys.merged({"height": node.height}))
		else:
			logger.spawn(id, at.x, at.y, node.radius, keys)
		logger.state(id, "holding", {"why": "it is a " + node.get_class()})
	if node.radius != _radius:
		_radius = node.radius
		logger.unit(id, "settings", {"radius": Vectors.rounded(_radius)})
	if at != _position:
		_position = at
		logger.move_row(id, Vectors.listed(at))


func _draw_outline(logger: TraceLogger) -> void:
	if node.vertices.size() > 1:
		var points := Vectors.all_listed(node.global_transform * node.vertices)
		var keys := {"shape": "polyline", "points": points, "closed": true, "color": "orange"}
		logger.event("draw", keys.merged({"layer": "obstacles", "seconds": _DRAWN_FOR}))
