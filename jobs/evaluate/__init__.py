"""Measuring models, and repeating the papers' studies."""
