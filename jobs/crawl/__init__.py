"""Crawl: from a list of sites to dated captures of their policies."""
