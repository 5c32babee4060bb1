"""Showing the runs that a connected game sends, for `pathviz listen`."""
