"""Each operation, written once. `App`, `AsyncApp`, `Remote` and the runner all stand on these."""
