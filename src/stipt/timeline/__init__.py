"""Instants, durations, zones and interval sets."""
