"""Decisions about jobs: which revision owns a point, and what is claimed, skipped or missed."""
