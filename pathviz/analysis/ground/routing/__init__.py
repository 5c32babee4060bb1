"""The searches behind `RouteFinder`: one for the shortest route, one for tiles with costs, and one for navmeshes."""
