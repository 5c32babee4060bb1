"""The data of a scenario's `network` section. The code that plays on a network is in `multiplayer`."""
