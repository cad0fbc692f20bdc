"""Measures of how well a model's output agrees with labelled data."""
