"""Each figure, table and sentence, defined once as plain data."""
