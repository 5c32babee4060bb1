"""Browsing the scenarios that come with pathviz, and running the torture suite."""
