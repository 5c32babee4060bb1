"""Reducing a failing run to a small scenario with the same fault."""
