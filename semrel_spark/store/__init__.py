"""URIs, table schemas, the manifest and the token store. No Spark."""
