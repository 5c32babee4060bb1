"""The network lab: several peers that play a scenario in one process, over a simulated network."""
