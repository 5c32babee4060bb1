"""The list of keys and mouse gestures, in which keys are also changed."""
