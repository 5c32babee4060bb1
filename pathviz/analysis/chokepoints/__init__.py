"""Finds a map's chokepoints, and measures the traffic through them."""
