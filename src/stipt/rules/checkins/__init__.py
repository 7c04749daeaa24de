"""Jobs that something else runs."""
