"""From a unit's symptom to the stage of its engine that lost its motion, and to the mistake behind that.

`diagnosis.py` is the entry point. The Unit panel and the findings both call it, so they give one account.
"""
