"""Shared rooms: lockstep between real machines. Only `quic/` opens sockets, and only it needs the `rooms` extra."""
