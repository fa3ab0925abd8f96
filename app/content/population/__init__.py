"""The sentences and numbers of the Population tab, one module for each of its pages."""
