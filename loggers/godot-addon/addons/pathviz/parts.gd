extends RefCounted
## Reads the polygons of a node that owns navigation regions, as named parts of a navmesh.
##
## A NavigationRegion is one part. Tiles and grid cells are put into square blocks, so that a change
## to one cell does not send them all again.

const Vectors := preload("vectors.gd")

const _BLOCK := 16.0  # cells


static func can_read(owner: Object) -> bool:
	return _is_region(owner) or _is_tiled(owner) or owner.is_class("GridMap")


## Returns a value that changes whenever the node's polygons may have.
static func fingerprint(owner: Node) -> Array:
	var common := [owner.get_path(), owner.global_transform]
	if _is_region(owner):
		var mesh := _mesh_of(owner)
		var shape := hash([mesh.get_vertices(), mesh.get("polygons")]) if mesh else 0
		return common + [shape, owner.travel_cost, owner.navigation_layers]
	if owner.is_class("TileMapLayer"):
		return common + [hash(owner.tile_map_data), owner.tile_set]
	if owner.is_class("TileMap"):
		for layer: int in owner.get_layers_count():
			common.append(hash(owner.get("layer_%d/tile_data" % layer)))
	return common  # a GridMap makes new regions whenever a cell changes


## Returns the radius that the polygons were narrowed by, or INF if that is not known.
static func baked_radius(owner: Node) -> float:
	var mesh: Resource = _mesh_of(owner) if _is_region(owner) else null
	if mesh == null or mesh.get_polygon_count() == 0:
		return 0.0 if _is_tiled(owner) else INF
	var is_made_by_hand: bool = owner is Node2D and mesh.get_outline_count() == 0
	return INF if is_made_by_hand else mesh.agent_radius


## Returns each part by its name: a list of polygons, and a list of their navigation layers.
static func of(owner: Node, regions: Array, layers: int) -> Dictionary:
	if _is_region(owner):
		var part := [[], []]
		_add(part, _mesh_of(owner), owner.global_transform, owner.navigation_layers)
		return {str(owner.get_path()): part}
	return _of_tiles(owner, regions, layers) if _is_tiled(owner) else _of_grid(owner)


## Takes the cells from the server's regions, since a script may have taken a tile's polygon away.
static func _of_tiles(owner: Node, regions: Array, layers: int) -> Dictionary:
	var server := Engine.get_singleton("NavigationServer2D")
	var places := {}
	for region: RID in regions:
		var place: Transform2D = server.region_get_transform(region)
		places[owner.local_to_map(owner.to_local(place.origin))] = place
	var parts := {}
	for cell: Vector2i in places:
		var block := _block(parts, owner, Vector2(cell))
		for mesh: Array in _tile_meshes(owner, cell, layers):
			_add(block, mesh[0], places[cell], mesh[1])
	return parts


## Returns the cell's meshes, each with its navigation layers.
static func _tile_meshes(owner: Node, cell: Vector2i, layers: int) -> Array:
	var tiles := []  # each as its data and its alternative, which says how it is flipped
	if owner.is_class("TileMapLayer"):
		tiles.append([owner.get_cell_tile_data(cell), owner.get_cell_alternative_tile(cell)])
	else:
		for layer: int in owner.get_layers_count():
			if owner.is_layer_enabled(layer) and owner.is_layer_navigation_enabled(layer):
				var data: TileData = owner.get_cell_tile_data(layer, cell)
				tiles.append([data, owner.get_cell_alternative_tile(layer, cell)])
	var meshes := []
	for tile: Array in tiles:
		for i: int in owner.tile_set.get_navigation_layers_count() if tile[0] else 0:
			var own_layers: int = owner.tile_set.get_navigation_layer_layers(i)
			if own_layers & layers:
				var flip_h: bool = tile[1] & TileSetAtlasSource.TRANSFORM_FLIP_H != 0
				var flip_v: bool = tile[1] & TileSetAtlasSource.TRANSFORM_FLIP_V != 0
				var transpose: bool = tile[1] & TileSetAtlasSource.TRANSFORM_TRANSPOSE != 0
				var mesh: Resource = tile[0].get_navigation_polygon(i, flip_h, flip_v, transpose)
				meshes.append([mesh, own_layers])
	return meshes


static func _of_grid(owner: Node) -> Dictionary:
	var parts := {}
	var library: Resource = owner.mesh_library
	var items: PackedInt32Array = library.get_item_list() if library else PackedInt32Array()
	for cell: Vector3i in owner.get_used_cells():
		var item: int = owner.get_cell_item(cell)
		if item in items:
			var basis: Basis = owner.get_cell_item_basis(cell) * owner.cell_scale
			var place: Transform3D = (
				owner.global_transform * Transform3D(basis, owner.map_to_local(cell))
			)
			place *= library.get_item_navigation_mesh_transform(item)
			var block := _block(parts, owner, Vector2(cell.x, cell.z))
			var layers: int = library.get_item_navigation_layers(item)
			_add(block, library.get_item_navigation_mesh(item), place, layers)
	return parts


static func _block(parts: Dictionary, owner: Node, cell: Vector2) -> Array:
	var block := (cell / _BLOCK).floor()
	return parts.get_or_add("%s %d,%d" % [owner.get_path(), block.x, block.y], [[], []])


static func _add(part: Array, mesh: Resource, place: Variant, layers: int) -> void:
	if mesh == null:
		return
	var corners := Vectors.all_listed(place * mesh.get_vertices())
	for i: int in mesh.get_polygon_count():
		var indices := Array(mesh.get_polygon(i))
		if indices.size() >= 3 and indices.min() >= 0 and indices.max() < corners.size():
			part[0].append(indices.map(func(index): return corners[index]))
			part[1].append(layers)


static func _mesh_of(region: Node) -> Resource:
	return region.navigation_polygon if region is Node2D else region.navigation_mesh


static func _is_region(owner: Object) -> bool:
	return owner.is_class("NavigationRegion2D") or owner.is_class("NavigationRegion3D")


static func _is_tiled(owner: Object) -> bool:
	return owner.is_class("TileMapLayer") or owner.is_class("TileMap")
