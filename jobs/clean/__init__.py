"""Clean: inputs become documents and segments."""
