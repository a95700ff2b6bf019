"""The explorer in real browsers, from disk and served."""
