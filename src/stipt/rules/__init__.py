"""Decisions, as pure functions from state, event and the time to what happens next."""
