"""A spoken conversation: the same turns as a typed one, heard and read out."""
