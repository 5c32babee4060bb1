"""The features of the window, a folder each. Only the files named ui*.py may use imgui."""
