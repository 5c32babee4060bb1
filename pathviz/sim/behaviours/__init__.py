"""One file for each thing that a unit knows how to do."""
