"""Selecting units, and the Unit panel that says what the selected unit is doing."""
