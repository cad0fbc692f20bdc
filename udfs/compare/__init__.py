"""Two texts side by side: their aligned passages, and the edits that change their meaning."""
