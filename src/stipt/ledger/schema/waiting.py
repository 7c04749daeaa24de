"""The tables of watches."""
