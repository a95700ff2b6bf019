"""Questions to a finished result. No Spark, and no compiled code unless a question needs it."""
