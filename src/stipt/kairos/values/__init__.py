"""Value expressions, evaluated for a whole array of points or ordinals at a time."""
