"""The report for a colleague, as a page or as Markdown."""
