"""The scenario editor, and the tools that give orders and change the map."""
