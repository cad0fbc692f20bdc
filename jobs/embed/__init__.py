"""Embed: fastText vectors from the policies of a lake."""
