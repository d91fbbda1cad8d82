"""Reading times and repeats. The rule is the right instant or a refusal, never a guess."""
