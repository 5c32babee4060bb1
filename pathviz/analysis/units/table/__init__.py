"""A table of a run's units at one moment, which sorts and filters. `listing.py` puts its parts together."""
