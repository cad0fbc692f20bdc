"""All contact with storage: inputs, tables and commits."""
