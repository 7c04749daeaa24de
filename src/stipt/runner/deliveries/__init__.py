"""The loop that makes calls."""
