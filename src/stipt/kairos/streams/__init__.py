"""Streams: sorted sets of instants, of which only the part that is asked for is ever made."""
