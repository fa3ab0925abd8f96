"""The state of one browser tab, and its work in the background."""
