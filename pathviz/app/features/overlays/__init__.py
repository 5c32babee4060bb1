"""Switching overlays on and off."""
