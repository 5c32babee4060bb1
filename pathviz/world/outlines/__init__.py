"""The outlines of a traced game's buildings, which may be rotated rectangles or polygons."""
