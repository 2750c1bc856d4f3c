"""Files, records and their parsing."""
