"""The explorer: static files in `page`, and a result's data beside them."""
