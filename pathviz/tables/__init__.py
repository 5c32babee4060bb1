"""A run as tables of numpy columns, in the game's own ids and units. `pathviz.open` returns `run_tables.RunTables`."""
