"""`check`: judges a few policies on the spot, and shows the result as a to-do list."""
