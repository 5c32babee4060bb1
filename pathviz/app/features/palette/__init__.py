"""The command palette, which finds any action, overlay, panel or recent file by name."""
