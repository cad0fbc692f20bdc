"""Annotate: models read the texts."""
