"""What each unit is doing in one frame, whom it waits for, and why."""
