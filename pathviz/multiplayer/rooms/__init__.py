"""Shared rooms: the network lab's lockstep between real machines. Only `quic/` does I/O, and needs the extra."""
