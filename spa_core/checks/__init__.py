"""Does the model hold? The Q-test, transitions and diagnoses."""
