"""The remote view: what a client sees when a server sends it state. The view never changes the simulation."""
