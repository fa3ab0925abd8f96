"""Anything with columns or channels, and the mapping that gives them a meaning."""
