"""The Spark session, the stage graph, reuse of finished stages, and publishing."""
