"""The window. It holds view state only: whatever changes a run goes to that run as a command."""
