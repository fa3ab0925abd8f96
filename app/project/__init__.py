"""What the user has done, the settings that they can choose, and how both are saved."""
