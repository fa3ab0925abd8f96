"""From a project to curves, fits and populations. The page and the command share it."""
