"""What is new in a lake, for a reader who follows it from one scan to the next."""
