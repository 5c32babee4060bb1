"""The overlays, which each turn a `Scene` into debug primitives. `catalogue.py` lists them."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
