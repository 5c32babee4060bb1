"""Findings, breakpoints, and saving a finding as a small scenario."""
