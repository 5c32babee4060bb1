"""Grid searches, regions and smoothing. Nothing here knows of units."""
