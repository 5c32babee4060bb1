"""The detectors, one file for each family of faults. `DETECTORS` in `detector_runner.py` lists them."""

from pathviz.resources import modules_of

__getattr__ = modules_of(__name__)
