"""Keeps the recent files, and reports any fault in the files of settings."""
