"""The HTTP front: the API, metrics and the dashboard."""
