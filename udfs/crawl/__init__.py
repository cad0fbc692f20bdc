"""Which links a crawl follows, and which addresses it refuses."""
