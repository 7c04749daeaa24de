"""From text to a tree: `source` → `tokens` → `expressions` and `statements`."""
