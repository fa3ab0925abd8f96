"""What is shown and said of a free-energy profile."""
