"""The built-in data, and the lessons that go with them."""
