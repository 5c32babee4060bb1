"""Working out the columns, the clock and the ground plane of a table of positions. docs/csv.md has the rules."""
