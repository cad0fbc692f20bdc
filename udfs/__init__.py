"""Plain functions that know nothing of Spark, Ray or S3."""
