"""The stages: each wires udfs to an engine and to tables."""
