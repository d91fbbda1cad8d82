"""What Iriis can make out in a picture without a language model."""
