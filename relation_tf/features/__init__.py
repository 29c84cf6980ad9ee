"""Examples to arrays: passages, parses, paths, WordNet and word vectors."""
