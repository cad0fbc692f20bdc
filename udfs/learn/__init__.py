"""Fitting models to labelled examples."""
