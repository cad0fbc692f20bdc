"""Typed settings, profiles, recipes and the dated rules."""
