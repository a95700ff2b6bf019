"""The `semrel` command."""
