"""The Model Context Protocol front: tools with the names of the commands, and the same JSON."""
