"""Shared rooms, in which several people steer the same run."""
