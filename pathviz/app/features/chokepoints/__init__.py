"""Measuring the traffic through chokepoints, and across lines that the user draws."""
