extends RefCounted
## Reads an agent's settings, by Godot's names. Those that have no effect on it are left out.

const Vectors := preload("vectors.gd")

## Godot's names for the settings that pathviz understands.
const NAMES := {
	"speed": "max_speed",
	"waypoint_range": "path_desired_distance",
	"goal_range": "target_desired_distance",
	"height_offset": "path_height_offset",
	"avoidance": "avoidance_enabled",
	"agent_radius": "agent_radius",
	"target": "target_position",
}
const _OF_PATHS: Array[StringName] = [
	&"path_desired_distance",
	&"target_desired_distance",
	&"path_height_offset",
	&"path_max_distance",
	&"navigation_layers",
	&"path_postprocessing",
	&"simplify_path",
	&"avoidance_enabled",
]
const _OF_AVOIDANCE: Array[StringName] = [
	&"max_speed",
	&"neighbor_distance",
	&"max_neighbors",
	&"time_horizon_agents",
	&"time_horizon_obstacles",
	&"avoidance_layers",
	&"avoidance_mask",
	&"avoidance_priority",
	&"use_3d_avoidance",
]


## The key radius is the room that the unit takes: that of its collision shape, or the agent's if
## avoidance keeps others further away, or if there is no shape.
static func of(agent: Node, body: Node) -> Dictionary:
	var settings := {"radius": Vectors.rounded(agent.radius)}
	var of_shape := Vectors.rounded(_shape_radius(body))
	if of_shape > 0 and not agent.avoidance_enabled:
		settings["radius"] = of_shape
	elif of_shape > 0 and of_shape != settings["radius"]:
		settings.merge({"NavigationAgent.radius": settings["radius"], "shape.radius": of_shape})
		settings["radius"] = maxf(of_shape, settings["radius"])
	for name in _OF_PATHS + _OF_AVOIDANCE if agent.avoidance_enabled else _OF_PATHS:
		var value: Variant = agent.get(name)
		if value != null:  # some are only in 3D
			settings[name] = Vectors.rounded(value) if value is float else value
	return settings


## Returns the radius of the widest round or box shape of a physics body, or 0.
static func _shape_radius(body: Node) -> float:
	if not (body.is_class("PhysicsBody2D") or body.is_class("PhysicsBody3D")):
		return 0.0
	var widest := 0.0
	for child in body.get_children():
		var is_shape := child.is_class("CollisionShape2D") or child.is_class("CollisionShape3D")
		if not is_shape or child.disabled or child.shape == null:
			continue
		var scale: float = (
			absf(child.global_scale.x) if child is Node2D else child.global_basis.x.length()
		)
		if "radius" in child.shape:
			widest = maxf(widest, child.shape.radius * scale)
		elif "size" in child.shape:
			var size := Vectors.flat(child.shape.size)
			widest = maxf(widest, minf(size.x, size.y) / 2 * scale)
	return widest
