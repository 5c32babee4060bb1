extends "level.gd"
## Games in which things come, go and change. Each notes what Godot itself says, to compare with.

const ROOM := Rect2(0, 0, 20, 12)


## Units are added, freed, pooled and reparented. The game pauses, speeds up and changes its scene.
func comings_and_goings() -> void:
	var region := region_3d(ROOM, [])
	var walkers := []
	for z: float in [2, 4, 6]:
		walkers.append(unit(Vector3(2, 0.5, z), 1))
		await wait(0.1)
		walkers[-1].agent.target_position = Vector3(18, 0.5, z)
	await _step("freed", walkers[1].body.queue_free)
	await _step("pooled", remove_child.bind(walkers[2].body))
	await _step("back", add_child.bind(walkers[2].body, true))
	await _step("reparented", walkers[0].body.reparent.bind(region))
	await _step("paused", get_tree().set_pause.bind(true))
	await _step("resumed", get_tree().set_pause.bind(false))
	await _step("faster", Engine.set_time_scale.bind(2))
	await _step("as fast as before", Engine.set_time_scale.bind(1))
	await _step("tuned", walkers[0].agent.set_path_desired_distance.bind(0.25))
	await _step("cancelled", walkers[0].agent.set_target_position.bind(Vector3.INF))
	await _step("stopped", walkers[2].agent.set_target_position.bind(walkers[2].body.position))
	await wait(2)
	await _step("empty", _change_scene)
	region_3d(Rect2(100, 0, 10, 10), [])
	var later := unit(Vector3(102, 0.5, 2), 3)
	await _step("new level", later.agent.set_target_position.bind(Vector3(108, 0.5, 8)))
	await wait(3)


## Two regions and a link are changed in each way that there is.
func ground_changes() -> void:
	var west := region_3d(Rect2(0, 0, 8, 12), [])
	var east := region_3d(Rect2(10, 0, 10, 12), [])
	var link := NavigationLink3D.new()
	link.start_position = Vector3(7, 0.5, 6)
	link.end_position = Vector3(11, 0.5, 6)
	link.bidirectional = false
	unit(Vector3(2, 0.5, 2), 3)
	var rebaked := baked_3d(Rect2(10, 0, 10, 12), [Rect2(14, 4, 2, 4)])
	var by_server := NavigationServer3D.region_create()
	NavigationServer3D.region_set_navigation_mesh(by_server, baked_3d(Rect2(30, 0, 5, 5), []))
	var changes := {
		"linked": add_child.bind(link),
		"moved": east.set_position.bind(Vector3(0, 0, 3)),
		"turned": east.rotate_y.bind(0.1),
		"rebaked": east.set_navigation_mesh.bind(rebaked),
		"costly": east.set_travel_cost.bind(4),
		"disabled": east.set_enabled.bind(false),
		"enabled": east.set_enabled.bind(true),
		"on another layer": east.set_navigation_layers.bind(2),
		"on the same layer": east.set_navigation_layers.bind(1),
		"unlinked": link.set_enabled.bind(false),
		"freed": east.queue_free,
		"unreadable": NavigationServer3D.region_set_map.bind(by_server, west.get_navigation_map()),
		"readable": NavigationServer3D.free_rid.bind(by_server),
	}
	for title: String in changes:
		await _step(title, changes[title])
		if title != "unreadable":
			_probe(west.get_navigation_map(), Rect2(0, -2, 22, 18), true)
	await wait(0.1)


## A TileMapLayer with whole and half tiles, some of them flipped, of which one is then erased.
func tiles() -> void:
	var layer := TileMapLayer.new()
	layer.tile_set = _tile_set()
	layer.position = Vector2(-48, 16)
	for i in 20 * 4:
		var cell := Vector2i(i % 20, floori(i / 20.0))
		var flips := (i % 8) * TileSetAtlasSource.TRANSFORM_FLIP_H
		layer.set_cell(cell, 0, Vector2i(int(cell.y == 3), 0), flips)
	add_child(layer, true)
	var walker := unit(Vector2(-32, 64), 200, {"radius": 4, "path_desired_distance": 4})
	await _step("laid", walker.agent.set_target_position.bind(Vector2(570, 64)))
	_probe(walker.agent.get_navigation_map(), Rect2(-60, 0, 680, 160), false)
	await _step("erased", layer.erase_cell.bind(Vector2i(17, 0)))
	_probe(walker.agent.get_navigation_map(), Rect2(-60, 0, 680, 160), false)
	await wait(3)


## A GridMap of triangles, turned each way, of which one is then erased.
func grid() -> void:
	var mesh := NavigationMesh.new()
	mesh.vertices = [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(1, 0, 1)]
	mesh.add_polygon([0, 1, 2])
	var cells := GridMap.new()
	cells.mesh_library = MeshLibrary.new()
	cells.mesh_library.create_item(0)
	cells.mesh_library.set_item_mesh(0, BoxMesh.new())
	cells.mesh_library.set_item_navigation_mesh(0, mesh)
	cells.mesh_library.set_item_navigation_mesh_transform(0, Transform3D(Basis(), Vector3.DOWN / 2))
	cells.bake_navigation = true
	cells.position = Vector3(3, 0, 0)
	for i in 12:
		var turn := cells.get_orthogonal_index_from_basis(Basis(Vector3.UP, i * PI / 2))
		cells.set_cell_item(Vector3i(i % 4 - 1, 0, floori(i / 4.0)), 0, turn)
	var walker := unit(Vector3(2.5, 0.5, 0.5), 3)
	await _step("laid", add_child.bind(cells, true))
	_probe(walker.agent.get_navigation_map(), Rect2(0, -1, 10, 8), true)
	await _step("erased", cells.set_cell_item.bind(Vector3i(1, 0, 1), -1))
	_probe(walker.agent.get_navigation_map(), Rect2(0, -1, 10, 8), true)
	await wait(0.1)


## Each unit stops for 15 s to attack an enemy, in one of the ways that games do that. All but the
## last then walk on. Odd units are the walkers, and even ones their enemies.
func stops_to_attack() -> void:
	region_3d(Rect2(0, 0, 24, 40), [])
	var avoiding := {"avoidance_enabled": true, "max_speed": 3, "neighbor_distance": 3}
	var ways := [
		[{}, 0.0, "is_ignoring"],
		[{}, 0.4, "is_ignoring"],
		[{}, 0.4, "is_braking"],
		[avoiding, 0.4, "is_ignoring"],
		[avoiding, 0.4, "is_braking"],
		[avoiding, 0.0, "is_ignoring"],
		[{}, 0.4, "is_ignoring"],  # and its target is set again while it stands
		[{}, 0.4, "is_ignoring"],  # and it is moved with move_and_collide
		[{}, 0.4, "is_ignoring"],
	]
	var walkers := []
	var enemies := []
	for i in ways.size():
		walkers.append(unit(Vector3(2, 0.5, 3 + 4 * i), 3, ways[i][0], ways[i][1]))
		enemies.append(unit(Vector3(9.2, 0.5, 3 + 4 * i), 0, ways[i][0], 0.4))
	walkers[7].is_sliding = false
	await wait(0.1)
	for walker: Walker in walkers:
		walker.agent.target_position = walker.body.position + Vector3(20, 0, 0)
	await wait(2)
	for i in ways.size():
		walkers[i].set(ways[i][2], true)
	for i in 15:
		await wait(1)
		walkers[6].agent.target_position += Vector3(0.01, 0, 0)
	for i in ways.size() - 1:
		enemies[i].body.queue_free()
		walkers[i].set(ways[i][2], false)
	await wait(7)


## Fast units are moved in _process, and two frames a second are slow. Run it with no --fixed-fps.
func moved_in_process() -> void:
	Engine.max_fps = 45
	region_2d(Rect2(0, 0, 2400, 360), [Rect2(1000, 0, 40, 200)])
	var walkers := [60, 120, 180].map(func(y): return unit(Vector2(60, y), 240, {"radius": 4}))
	for walker: Walker in walkers:
		walker.moves_in_process = true
	await wait(0.5)
	for walker: Walker in walkers:
		walker.agent.target_position = walker.body.position + Vector2(2200, 0)
		await wait(0.5)
	for i in 20:
		OS.delay_msec(100)
		await wait(0.5)


## A ford and a link are on layers that only unit 1 has. Unit 2 must go round by the bridge.
func layers() -> void:
	var areas := [Rect2(0, 0, 8, 40), Rect2(10, 0, 8, 40), Rect2(8, 36, 2, 4), Rect2(8, 0, 2, 4)]
	for i in areas.size():
		var region := NavigationRegion3D.new()
		region.navigation_mesh = NavigationMesh.new()
		region.navigation_mesh.vertices = _bank(areas[i]) if i < 2 else _corners_3d(areas[i])
		region.navigation_mesh.add_polygon(range(region.navigation_mesh.vertices.size()))
		region.navigation_layers = 2 if i == 3 else 1
		add_child(region, true)
	var link := NavigationLink3D.new()
	link.start_position = Vector3(7.5, 0, 8)
	link.end_position = Vector3(10.5, 0, 8)
	link.navigation_layers = 4
	add_child(link)
	var settings := {"path_desired_distance": 0.1, "target_desired_distance": 0.2}
	var walkers := [
		unit(Vector3(4, 0, 1), 3, settings.merged({"navigation_layers": 7})),
		unit(Vector3(4, 0, 3), 3, settings),
	]
	await wait(0.2)
	for walker: Walker in walkers:
		walker.agent.target_position = walker.body.position + Vector3(10, 0, 0)
	await wait(25)


## Returns the corners of a bank, with more where the ford and the bridge meet it.
func _bank(rect: Rect2) -> PackedVector3Array:
	var east := [0, 4, 36, 40].map(func(z): return Vector3(rect.end.x, 0, z))
	return east + [40, 36, 4, 0].map(func(z): return Vector3(rect.position.x, 0, z))


## Two units walk, and one flies over the wall on a navigation map of its own.
func two_maps() -> void:
	region_3d(ROOM, [Rect2(9, 0, 2, 12)])
	var air := NavigationServer3D.map_create()
	NavigationServer3D.map_set_active(air, true)
	region_3d(ROOM, []).set_navigation_map(air)
	var walkers := [2, 6, 10].map(func(z): return unit(Vector3(2, 0.5, z), 3))
	await _step("in the air", walkers[0].agent.set_navigation_map.bind(air))
	for walker: Walker in walkers:
		walker.agent.target_position = walker.body.position + Vector3(5, 0, 0)
	walkers[0].agent.target_position = Vector3(18, 0.5, 6)
	await wait(14)
	NavigationServer3D.free_rid(air)


## Unit 1 walks through a row of others. It avoids only the last two: an agent and an obstacle.
func whom_it_avoids() -> void:
	region_3d(Rect2(0, 0, 40, 12), [])
	var settings := {"avoidance_enabled": true, "max_speed": 3, "neighbor_distance": 3}
	var walker := unit(Vector3(2, 0.5, 6), 3, settings)
	var others := [
		{"avoidance_layers": 2}, {"avoidance_priority": 0.5}, {"use_3d_avoidance": true}, {}, {}
	]
	for i in others.size():
		var at := Vector3(6 + 4 * i, 1.75 if i == 3 else 0.5, 6.2)
		unit(at, 0, settings.merged(others[i])).queue_free()
	var pillar := NavigationObstacle3D.new()
	pillar.radius = 0.5
	pillar.position = Vector3(32, 0.5, 6.2)
	add_child(pillar, true)
	var fence := NavigationObstacle3D.new()
	fence.vertices = [Vector3(4, 0, 10), Vector3(8, 0, 10), Vector3(8, 0, 11)]
	add_child(fence, true)
	await _step("sent", walker.agent.set_target_position.bind(Vector3(38, 0.5, 6)))
	await wait(13)


## Each unit gets its next target as it arrives: unit 1 in target_reached, and unit 2 deferred.
func next_target() -> void:
	region_2d(Rect2(0, 0, 640, 360), [])
	for flags: int in [CONNECT_ONE_SHOT, CONNECT_ONE_SHOT | CONNECT_DEFERRED]:
		var walker := unit(Vector2(60, 60 * flags), 200)
		var send: Callable = walker.agent.set_target_position
		walker.agent.target_reached.connect(send.bind(walker.body.position), flags)
		send.call(walker.body.position + Vector2(100, 0))
	await wait(2)


## Bodies with avoidance swap sides, round a wall. Gravity holds them on a floor.
func crowd_3d() -> void:
	region_3d(ROOM, [Rect2(9, 5, 2, 2)])
	floor_3d()
	var settings := {"avoidance_enabled": true, "max_speed": 3, "path_height_offset": -0.5}
	for i in 6:
		var at := Vector3(2 + 16 * (i % 2), 1, 2 + 1.5 * i)
		var walker := unit(at, 3, settings, 0.4)
		walker.fall_speed = 1
		walker.agent.target_position = Vector3(20 - at.x, 1, at.z)
	await wait(9)


## The same in 2D.
func crowd_2d() -> void:
	region_2d(Rect2(0, 0, 640, 360), [Rect2(300, 160, 40, 40)])
	for i in 6:
		var at := Vector2(60 + 520 * (i % 2), 120 + 24 * i)
		var walker := unit(at, 100, {"avoidance_enabled": true}, 8)
		walker.agent.target_position = Vector2(640 - at.x, at.y)
	await wait(9)


## Does something, notes it in the trace, and lets half a second of frames go by.
func _step(title: String, change: Callable) -> void:
	_note("x_step", {"title": title})
	change.call()
	await wait(0.5)


func _note(kind: String, keys: Dictionary) -> void:
	var logger: Variant = get_node("/root/PathvizWatcher").logger
	if logger:
		logger.event(kind, keys)


func _change_scene() -> void:
	for child in get_children():
		child.queue_free()
	var next := PackedScene.new()
	var root := Node.new()
	root.name = "Next"
	next.pack(root)
	root.free()
	get_tree().change_scene_to_packed(next)


## Notes which of 300 scattered points a path can start from, by Godot's own account.
func _probe(map: RID, area: Rect2, is_3d: bool) -> void:
	var points := {"on": [], "off": []}
	for i in 300:
		var at := (area.position + Vector2(i * 0.7549, i * 0.5698).posmod(1) * area.size).snappedf(
			1e-3
		)
		var place: Variant = Vector3(at.x, 0.5, at.y) if is_3d else at
		var server := Engine.get_singleton("NavigationServer3D" if is_3d else "NavigationServer2D")
		var path: Variant = server.map_get_path(map, place, place, true)
		var gap: float = INF if path.is_empty() else path[0].distance_to(place)
		if gap < area.size.x * 1e-5 or gap > area.size.x * 1e-3:
			points["on" if gap < area.size.x * 1e-5 else "off"].append(i)
	_note("x_probe", points.merged({"area": area}))


func _tile_set() -> TileSet:
	var tile_set := TileSet.new()
	tile_set.tile_size = Vector2i(32, 32)
	tile_set.add_navigation_layer()
	var source := TileSetAtlasSource.new()
	source.texture = PlaceholderTexture2D.new()
	source.texture.size = Vector2(64, 32)
	source.texture_region_size = tile_set.tile_size
	tile_set.add_source(source)
	for x in 2:
		var mesh := NavigationPolygon.new()
		mesh.vertices = corners(Rect2(-16, -16, 32, 32))
		mesh.add_polygon(range(4 - x))
		source.create_tile(Vector2i(x, 0))
		source.get_tile_data(Vector2i(x, 0), 0).set_navigation_polygon(0, mesh)
	return tile_set
