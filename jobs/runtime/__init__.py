"""Runs a stage: starts its engines, hands rows to Spark, shows progress, commits, and submits it to Slurm."""
