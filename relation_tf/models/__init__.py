"""Arrays to logits: a module for each architecture."""
