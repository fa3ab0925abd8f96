"""What every reader shares: files, limits, questions, and the way from a raw pull to a Trace."""
