"""Exporting pictures, films and text logs."""
