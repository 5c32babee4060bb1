# Writes the other files of this folder, with Godot 3.2.3: godot3-server -s make.gd
extends SceneTree

func save(root, name, regions):
	var corners = []
	for region in regions:
		var mesh = region.navmesh if region is Spatial else region.navpoly
		var transform = region.transform
		var above = region.get_parent()
		while above:
			transform = above.transform * transform
			above = above.get_parent()
		for index in mesh.get_polygon(0):
			var point = transform.xform(mesh.get_vertices()[index])
			corners.append([point.x, point.z, point.y] if region is Spatial else [point.x, point.y, 0])
	var scene = PackedScene.new()
	scene.pack(root)
	ResourceSaver.save("res://%s.tscn" % name, scene)
	var file = File.new()
	file.open("res://%s.json" % name, File.WRITE)
	file.store_line(to_json(corners))
	file.close()

func add(parent, child, root):
	parent.add_child(child, true)
	child.owner = root
	return child

func _init():
	var mesh = NavigationMesh.new()
	mesh.set_vertices(PoolVector3Array([Vector3(0, 0, 0), Vector3(4, 1, 0), Vector3(4, 1, 3), Vector3(0, 0, 3)]))
	mesh.add_polygon(PoolIntArray([0, 1, 2, 3]))
	ResourceSaver.save("res://ramp.res", mesh, ResourceSaver.FLAG_COMPRESS)
	mesh.take_over_path("res://ramp.res")
	var root = Navigation.new()
	root.name = "Level"
	root.translation = Vector3(1, 2, 3)
	var arm = add(root, Spatial.new(), root)
	arm.rotation = Vector3(0.1, 0.7, 0.2)
	arm.scale = Vector3(2, 1, 3)
	var region = add(arm, NavigationMeshInstance.new(), root)
	region.navmesh = mesh
	region.translation = Vector3(-5, 0, 1)
	save(root, "3d", [region])

	var polygon = NavigationPolygon.new()
	polygon.add_outline(PoolVector2Array([Vector2(0, 0), Vector2(80, 0), Vector2(80, 40), Vector2(0, 40)]))
	polygon.make_polygons_from_outlines()
	root = Navigation2D.new()
	root.name = "Level"
	root.rotation = 0.5
	root.scale = Vector2(2, -3)
	region = add(root, NavigationPolygonInstance.new(), root)
	region.navpoly = polygon
	region.position = Vector2(10, 20)
	region.rotation = -1.2
	save(root, "2d", [region])
	quit()
