"""The profiler, which shows what each tick cost."""
