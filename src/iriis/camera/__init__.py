"""An open camera: its frames, its viewers, and what it is asked."""
