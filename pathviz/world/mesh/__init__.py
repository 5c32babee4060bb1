"""Navigation meshes: polygons with heights, on any number of floors, and the links between them."""
