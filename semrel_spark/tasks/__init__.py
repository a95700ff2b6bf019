"""What the stages share to run on Spark: sharding, shuffling blocks, and memory between tasks."""
