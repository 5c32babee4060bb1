"""OpenGL 3.3: cameras, batches, text, terrain and pictures without a window."""
