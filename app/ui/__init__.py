"""Building blocks of the page. They know nothing of the state."""
