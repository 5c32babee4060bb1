"""The delay account: how long each order should have taken, and where the rest of its time went.

`meter.py` explains the method, and `account.py` has the result.
"""
