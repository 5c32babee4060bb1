"""What a client sees of a game that sends it state. It only reads the truth."""
