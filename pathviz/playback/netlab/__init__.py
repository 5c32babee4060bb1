"""The network lab: copies of our engine in lockstep, and the run that watches them."""
