"""Reading YAML with line numbers, and editing it without losing its comments."""
