"""What a set of examples is like, and what would spoil a model or its scores."""
