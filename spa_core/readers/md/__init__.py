"""The output of steered-MD engines."""
