"""Whole processes, real clusters and real failures. Everything is started and stopped on loopback."""
