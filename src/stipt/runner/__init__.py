"""The loops: fire, look, deliver and keep house."""
