"""Reads the navigation meshes and polygons of Godot 3 and 4, from scenes and resources."""
