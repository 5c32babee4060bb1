extends "level.gd"
