"""Decisions about deliveries: their states, repeats, the health of destinations, and alerts."""
