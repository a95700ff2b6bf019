"""Spelling, languages, tokens and phrase matching. No Spark."""
