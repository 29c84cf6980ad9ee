"""Files to examples and back; named corpora; splits."""
