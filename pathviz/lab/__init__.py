"""Many runs at once: the torture suite, generated cases, and their reports."""
