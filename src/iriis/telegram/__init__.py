"""The Telegram chat: takes in what the owner says and presses there."""
