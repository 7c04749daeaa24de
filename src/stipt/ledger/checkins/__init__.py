"""The runs of jobs that something else runs. Each is a call of a delivery."""
