"""The list of keys and mouse gestures."""
