"""Checking and replaying a search from its node events."""
