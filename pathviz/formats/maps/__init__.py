"""Maps from other tools, and the user's choice of what blocks in them. docs/maps.md describes them."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
