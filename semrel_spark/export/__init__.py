"""A result in the formats of other tools. No Spark."""
