"""Running scenarios as tests: the torture suite, other engines, shrinking and extraction."""
