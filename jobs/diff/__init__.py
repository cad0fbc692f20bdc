"""`diff`: compares two versions of a policy."""
