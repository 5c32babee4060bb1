"""The sockets of a room, through aioquic and aioice."""
