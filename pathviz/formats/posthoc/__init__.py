"""Reading and writing the search traces of Posthoc, a visualiser for pathfinding."""
