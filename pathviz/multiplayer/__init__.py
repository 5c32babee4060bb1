"""All networking: lockstep, the network lab, the remote view and shared rooms."""
