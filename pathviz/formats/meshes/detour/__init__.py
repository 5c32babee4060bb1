"""Reads the navmeshes that Recast/Detour, recast4j and DotRecast save."""
