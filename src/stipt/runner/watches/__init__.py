"""The loop that looks at watches, and the waiting for them to end."""
