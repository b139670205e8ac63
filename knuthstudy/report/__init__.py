"""A study as one HTML page and one picture."""
