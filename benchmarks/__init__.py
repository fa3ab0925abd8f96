"""Timings and long studies. Each runs as `python -m benchmarks.NAME`."""
