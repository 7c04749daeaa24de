"""Holidays, astronomy, files and URLs, read into tables."""
