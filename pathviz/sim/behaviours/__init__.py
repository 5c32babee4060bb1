"""The behaviours of units, each in its own file. `sim/step.py` calls them."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
