"""What `iriis backup` and `iriis restore` do."""
