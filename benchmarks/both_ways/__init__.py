"""The inputs of the demo with forward and reverse pulls, and the script that runs them."""
