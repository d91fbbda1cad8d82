"""Pure logic of the camera assistant: what a model is asked, and what is made of its answer."""
