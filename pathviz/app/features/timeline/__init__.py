"""The timeline under the map: playing and stepping, the range, bookmarks, tracks and plots."""
