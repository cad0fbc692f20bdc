"""Audit: the dated rules turn labels into findings, and findings into histories."""
