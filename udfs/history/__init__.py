"""A site over time: its standing on each date, what changed, and what is worth a look."""
