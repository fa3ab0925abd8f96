"""One file for each tab or panel, each drawn from the state."""
