"""The one thing that every source produces and every reader reads."""
