"""What the app and the lessons show: a user's settings, and the built-in tables under them."""
