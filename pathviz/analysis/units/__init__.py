"""Works out what each unit is doing in one frame, which unit it waits for, and why."""
