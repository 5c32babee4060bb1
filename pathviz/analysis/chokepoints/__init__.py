"""Finding a map's chokepoints, and measuring the traffic through them."""
