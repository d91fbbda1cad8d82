"""The I/O steps that workflows run."""
