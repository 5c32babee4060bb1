"""Trying many values of parameters: a grid, or a search. docs/sweeps.md describes both."""
