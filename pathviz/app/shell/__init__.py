"""The frame that every feature plugs into: the window, actions, keys, layout and dialogs. It imports no feature."""
