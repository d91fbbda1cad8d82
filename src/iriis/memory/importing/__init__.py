"""Reading ChatGPT's export and the owner's notes, and keeping what is new in them."""
