"""The history: its events, what they say of each row, and the tree and seals that guard them."""
