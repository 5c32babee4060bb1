"""Debug primitives as arrays. Nothing here touches GL."""
