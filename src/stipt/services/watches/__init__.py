"""Making, reading and ending watches, and measuring how long work takes."""
