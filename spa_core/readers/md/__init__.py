"""The output and the input files of MD engines."""
