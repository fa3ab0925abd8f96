"""Likelihood, noise schemes, splines and the fitted model."""
