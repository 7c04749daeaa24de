"""`stipt.toml`, read into validated settings."""
