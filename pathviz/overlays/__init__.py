"""One file for each overlay: from a frame to debug primitives. `catalogue.py` lists them."""
