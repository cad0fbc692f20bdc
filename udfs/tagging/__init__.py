"""From segments to labels."""
