"""Moving the camera by keys and menus."""
