"""Declaring, listing and controlling jobs."""
