"""What a table of positions means: its columns, its clock and its ground. docs/csv.md describes the rules."""
