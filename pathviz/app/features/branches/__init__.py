"""Giving commands, forking a run, and comparing two branches. The user knows branches as futures."""
