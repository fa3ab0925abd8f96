"""Optical tweezers: their files, and what every recording of theirs goes through."""
