"""`status`: says what a lake holds, and what is left to do."""
