"""One module for each file format. `files.read_file` tells them apart."""
