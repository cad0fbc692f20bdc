"""Labelled data: an importer for each set."""
