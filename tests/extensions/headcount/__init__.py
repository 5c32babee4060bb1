"""A feature of the window: a panel that shows the most units that were on the map at once."""
