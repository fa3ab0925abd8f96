"""The AFM vendors' own formats and exports."""
