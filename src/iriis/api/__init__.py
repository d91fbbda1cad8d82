"""HTTP routes and event streams. No business rules live here."""
