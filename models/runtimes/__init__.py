"""Runs an exported encoder, on a CPU or a GPU."""
