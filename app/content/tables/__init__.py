"""Every exported table, and the unit and meaning of each column."""
