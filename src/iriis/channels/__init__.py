"""The ways to reach the owner when they are not looking at the app."""
