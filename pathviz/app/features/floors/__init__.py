"""The floor cut, which hides the upper floors of a navmesh."""
