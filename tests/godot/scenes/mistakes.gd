extends "level.gd"
## The usual mistakes, and the stages that can lose a unit's motion. In each, unit 1 suffers, and
## the healthy twin differs in one thing.

const SECONDS := 20.0
const ROOM := Rect2(0, 0, 20, 12)
const SCREEN := Rect2(0, 0, 640, 360)


## A step is 10 px, and a waypoint counts as reached at 1 px.
func overshoot() -> void:
	region_2d(SCREEN, [Rect2(300, 0, 40, 90)])
	var settings := {"path_desired_distance": 6 if is_healthy else 1}
	await _send(unit(Vector2(60, 60), 600, settings), Vector2(580, 60))


## A step is 10 px, and the target counts as reached at 1 px.
func overshoot_goal() -> void:
	region_2d(SCREEN, [])
	var settings := {"target_desired_distance": 6 if is_healthy else 1}
	await _send(unit(Vector2(60, 60), 600, settings), Vector2(575, 60))


## The unit's origin is 1.2 m above the mesh, and a waypoint counts as reached at 1 m.
func height_offset() -> void:
	region_3d(ROOM, [Rect2(9, 0, 2, 8)])
	var settings := {"path_height_offset": -1.2 if is_healthy else 0.0}
	await _send(unit(Vector3(2, 1.7, 2), 3, settings, 0.4), Vector3(18, 1.7, 2))


## The body is 1.8 m wide. The mesh is baked for 1 m, so it leads through a door of 1.5 m.
func too_wide() -> void:
	var walls := [Rect2(9, 0, 2, 2.25), Rect2(9, 3.75, 2, 4.25)]
	region_3d(ROOM, walls, 1.0 if is_healthy else 0.5)
	await _send(unit(Vector3(2, 0.5, 3), 3, {}, 0.9), Vector3(18, 0.5, 3))


## The game sets the target on every frame. Each new path starts on the mesh, so on the link the
## unit is sent back to the bank that it has just left.
func target_every_frame() -> void:
	region_2d(Rect2(0, 0, 260, 360), [])
	region_2d(Rect2(380, 0, 260, 360), [])
	var link := NavigationLink2D.new()
	link.start_position = Vector2(248, 180)
	link.end_position = Vector2(392, 180)
	add_child(link)
	var walker := unit(Vector2(60, 180), 120)
	await wait(0.1)
	for i in int(SECONDS * Engine.physics_ticks_per_second):
		if i == 0 or not is_healthy:
			walker.agent.target_position = Vector2(580, 180)
		await get_tree().physics_frame


## Avoidance knows nothing of the mesh. A wide unit with priority comes along a narrow ledge.
func pushed_off() -> void:
	region_3d(Rect2(0, 0, 20, 8) if is_healthy else Rect2(0, 3, 20, 2), [])
	var settings := {"avoidance_enabled": true, "max_speed": 3, "avoidance_priority": 0.5}
	var small := unit(Vector3(2, 0.5, 4.2), 3, settings)
	settings.merge({"avoidance_priority": 1.0, "radius": 1.5}, true)
	var large := unit(Vector3(17, 0.5, 3.8), 1, settings)
	await wait(0.1)
	large.agent.target_position = Vector3(5, 0.5, 3.8)
	await _send(small, Vector3(18, 0.5, 4.2))


## A wall is built and the mesh is baked again, but the game keeps the waypoint that it had.
func stale_path() -> void:
	var region := region_3d(ROOM, [])
	var walker := unit(Vector3(2, 0.5, 3), 3, {}, 0.4)
	walker.asks_every_frame = is_healthy
	await _send(walker, Vector3(18, 0.5, 3), 1)
	var wall := Rect2(11, 0, 2, 8)
	wall_3d(wall)
	region.navigation_mesh = baked_3d(ROOM, [wall])
	await wait(SECONDS)


## The agent is on a navigation layer that no region has.
func no_path() -> void:
	region_2d(SCREEN, [])
	var settings := {"navigation_layers": 1 if is_healthy else 2}
	await _send(unit(Vector2(60, 180), 100, settings), Vector2(580, 180))


## The target is behind a wall.
func partial_path() -> void:
	region_2d(SCREEN, [Rect2(300, 0, 40, 90 if is_healthy else 360)])
	await _send(unit(Vector2(60, 180), 100), Vector2(580, 180))


## Units 2 and 3 stand in the door. They have no bodies, so only avoidance keeps unit 1 out.
func avoidance_cancelled() -> void:
	region_2d(SCREEN, [Rect2(300, 0, 40, 150), Rect2(300, 210, 40, 150)], 12)
	var settings := {"avoidance_enabled": true, "max_speed": 100, "radius": 12}
	var walker := unit(Vector2(60, 180), 100, settings)
	for y: float in [167, 193]:
		unit(Vector2(420, y - 100) if is_healthy else Vector2(320, y), 0, settings).queue_free()
	await _send(walker, Vector2(580, 180))


## A crate that was not baked into the mesh stands on the path.
func collision() -> void:
	region_3d(ROOM, [])
	wall_3d(Rect2(9, 8 if is_healthy else 4, 2, 3), "Crate")
	var settings := {"avoidance_enabled": true, "max_speed": 3, "radius": 0.4}
	await _send(unit(Vector3(2, 0.5, 5.5), 3, settings, 0.4), Vector3(18, 0.5, 5.5))


## Unit 2 stands in the door, and there is no avoidance. The game uses move_and_collide.
func collision_with_unit() -> void:
	region_2d(SCREEN, [Rect2(300, 0, 40, 160), Rect2(300, 200, 40, 160)])
	var walker := unit(Vector2(60, 180), 100, {}, 10)
	walker.is_sliding = false
	unit(Vector2(420, 80) if is_healthy else Vector2(320, 180), 0, {}, 10).queue_free()
	await _send(walker, Vector2(580, 180))


## The game sets the body's velocity from velocity_computed, but never calls move_and_slide.
func never_applied() -> void:
	region_2d(SCREEN, [])
	var walker := unit(Vector2(60, 180), 100, {"avoidance_enabled": true}, 10)
	walker.is_applied = is_healthy
	await _send(walker, Vector2(580, 180))


func _send(walker: Walker, target: Variant, seconds := SECONDS) -> void:
	await wait(0.1)
	walker.agent.target_position = target
	await wait(seconds)
