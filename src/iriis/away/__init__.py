"""The rules of what Iriis does while the owner is away: tasks, and acting on its own."""
