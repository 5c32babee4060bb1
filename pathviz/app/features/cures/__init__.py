"""What would fix this? Searches for the cures of a finding, and shows each beside the run without it."""
