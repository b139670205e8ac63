"""What a study has found: as a table, one HTML page and one picture."""
