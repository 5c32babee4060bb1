"""One file for each overlay: from a frame to debug primitives. `catalogue.py` lists them."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
