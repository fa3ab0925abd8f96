"""Who may connect, how much memory each user has, and what outlasts a reload."""
