"""The report that is handed to a colleague: one HTML page that plays a run, or the same in Markdown.

`report.py` is the entry point. The page's scripts and styles are in `web/`.
"""
