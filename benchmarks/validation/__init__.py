"""The validation study: `python -m benchmarks.validation` rewrites docs/validation.md."""
