extends Node
## Builds the floors, walls and units of a scene. Rectangles are on the ground, in 2D and in 3D.

const Walker := preload("walker.gd")

var is_healthy := false
var history := HashingContext.new()  # of every position, and every signal of an agent


func _ready() -> void:
	history.start(HashingContext.HASH_MD5)


func _physics_process(_delta: float) -> void:
	for body in get_tree().get_nodes_in_group("units"):
		history.update(var_to_bytes(body.global_position))


func wait(seconds: float) -> void:
	for i in roundi(seconds * Engine.physics_ticks_per_second):
		await get_tree().physics_frame


func region_3d(ground: Rect2, walls: Array, radius := 0.5) -> NavigationRegion3D:
	var region := NavigationRegion3D.new()
	region.name = "Region"
	region.navigation_mesh = baked_3d(ground, walls, radius)
	add_child(region, true)
	for wall: Rect2 in walls:
		wall_3d(wall)
	return region


## The mesh comes out 0.5 m above the floor, as Godot's do.
func baked_3d(ground: Rect2, walls: Array, radius := 0.5) -> NavigationMesh:
	var source := NavigationMeshSourceGeometryData3D.new()
	var at := _corners_3d(ground)
	source.add_faces([at[0], at[1], at[2], at[0], at[2], at[3]], Transform3D())
	for wall: Rect2 in walls:
		source.add_projected_obstruction(_corners_3d(wall), -1, 3, false)
	var mesh := NavigationMesh.new()
	mesh.agent_radius = radius
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	return mesh


func floor_3d() -> void:
	add_child(_shaped(StaticBody3D.new(), CollisionShape3D.new(), WorldBoundaryShape3D.new()))


func wall_3d(rect: Rect2, title := "Wall") -> void:
	var shape := BoxShape3D.new()
	shape.size = Vector3(rect.size.x, 6, rect.size.y)
	var wall := _shaped(StaticBody3D.new(), CollisionShape3D.new(), shape)
	wall.name = title
	wall.position = Vector3(rect.get_center().x, 0, rect.get_center().y)
	add_child(wall, true)


func region_2d(ground: Rect2, walls: Array, radius := 10.0) -> NavigationRegion2D:
	var source := NavigationMeshSourceGeometryData2D.new()
	for wall: Rect2 in walls:
		source.add_obstruction_outline(corners(wall))
		wall_2d(wall)
	var mesh := NavigationPolygon.new()
	mesh.agent_radius = radius
	mesh.add_outline(corners(ground))
	NavigationServer2D.bake_from_source_geometry_data(mesh, source)
	var region := NavigationRegion2D.new()
	region.name = "Region"
	region.navigation_polygon = mesh
	add_child(region, true)
	return region


func wall_2d(rect: Rect2, title := "Wall") -> void:
	var shape := RectangleShape2D.new()
	shape.size = rect.size
	var wall := _shaped(StaticBody2D.new(), CollisionShape2D.new(), shape)
	wall.name = title
	wall.position = rect.get_center()
	add_child(wall, true)


## Adds a unit with these settings of its agent. With a body radius it is a CharacterBody.
func unit(at: Variant, speed: float, settings := {}, body_radius := 0.0) -> Walker:
	var walker := Walker.new()
	walker.speed = speed
	walker.body = _body_2d(body_radius) if at is Vector2 else _body_3d(body_radius)
	walker.body.name = "Unit"
	walker.body.position = at
	walker.body.add_to_group("units")
	walker.agent = ClassDB.instantiate(
		"NavigationAgent2D" if at is Vector2 else "NavigationAgent3D"
	)
	for setting: String in settings:
		walker.agent.set(setting, settings[setting])
	for event in ["path_changed", "target_reached", "navigation_finished"]:
		walker.agent.connect(event, func(): history.update(event.to_utf8_buffer()))
	walker.body.add_child(walker)
	walker.body.add_child(walker.agent)
	add_child(walker.body, true)
	return walker


func corners(rect: Rect2) -> PackedVector2Array:
	var low := rect.position
	return [low, Vector2(rect.end.x, low.y), rect.end, Vector2(low.x, rect.end.y)]


func _corners_3d(rect: Rect2) -> PackedVector3Array:
	return Array(corners(rect)).map(func(corner): return Vector3(corner.x, 0, corner.y))


func _body_2d(radius: float) -> Node:
	if radius == 0:
		return Node2D.new()
	var shape := CircleShape2D.new()
	shape.radius = radius
	var body := CharacterBody2D.new()
	body.motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	return _shaped(body, CollisionShape2D.new(), shape)


func _body_3d(radius: float) -> Node:
	if radius == 0:
		return Node3D.new()
	var shape := CapsuleShape3D.new()
	shape.radius = radius
	return _shaped(CharacterBody3D.new(), CollisionShape3D.new(), shape)


func _shaped(body: Node, holder: Node, shape: Resource) -> Node:
	holder.shape = shape
	body.add_child(holder)
	return body
