"""What Iriis keeps beyond the recent conversation."""
