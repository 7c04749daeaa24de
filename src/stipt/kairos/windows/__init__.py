"""Windows: numbered, half-open stretches of time that do not overlap."""
