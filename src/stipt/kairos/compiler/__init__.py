"""From syntax to streams. Names are resolved and functions are expanded here, so none is left to evaluate."""
