"""Finds the companies and products that a policy names as getting data."""
