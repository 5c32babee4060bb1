"""Turning the analysis of one run into text, tables, pages and pictures."""
