"""The instruments' own files and exports."""
