"""The calls that Stipt makes to the world: destinations and probes."""
