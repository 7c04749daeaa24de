"""The database: what really happened, on SQLite or PostgreSQL."""
