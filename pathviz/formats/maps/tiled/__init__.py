"""Tiled's maps, in XML or JSON. Start reading at `blocking.read_tiled`."""
