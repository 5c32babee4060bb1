"""The window. It holds view state only: whatever changes a run goes to it as a command."""
