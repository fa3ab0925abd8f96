"""The numbers and sentences of the Population tab, one module for each of its pages."""
