"""One file for each family of faults. `detection.py` lists them."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
