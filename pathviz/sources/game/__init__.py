"""Receiving a trace from the user's running game."""
