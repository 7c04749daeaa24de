"""The results and messages that users get, in Python and as JSON."""
