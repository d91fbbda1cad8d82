"""Model adapters and the router that chooses among them."""
