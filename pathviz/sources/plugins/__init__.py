"""Plug-ins: a user's own search or steering, inside our engine. docs/plugins.md describes what they are promised."""
