"""The models that read a text's segments, and what they find: disclosures, practices, flows and sharing."""
