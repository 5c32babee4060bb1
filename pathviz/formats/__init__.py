"""The file formats, with a module for each. `files.read_file` opens a file of any of them."""
