"""From the scores of passages to what a text says: the one home of stance and scope."""
