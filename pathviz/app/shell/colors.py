"""The window's colours."""

ACCENT, DIM, GOOD, BAD, NOTICE = "#2f6f9f", "#98a0ab", "#6fdc9a", "#ff8a65", "#ffd54f"
PANEL, TEXT, LINK = "#1b1f26", "#e6e9ee", "#7cc7ff"
