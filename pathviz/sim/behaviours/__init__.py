"""One file for each thing that a unit knows how to do."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
