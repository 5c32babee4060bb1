"""The network lab, and the network events of a trace."""
