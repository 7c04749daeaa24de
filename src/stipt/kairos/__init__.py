"""The Kairos schedule language: source text to lazy streams of points."""
