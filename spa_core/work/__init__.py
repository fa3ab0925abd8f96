"""Work simulated from fitted models, and what follows from it."""
