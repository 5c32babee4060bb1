"""Scenarios, commands, parameters and unit types, as plain data. Nothing here runs a simulation."""
