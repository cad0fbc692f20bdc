"""From a site's history to what a regulator would open first, and what reviewers decided on it."""
