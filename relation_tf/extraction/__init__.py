"""From raw documents to mentions, pairs and relations, and to tables, graphs and timelines."""
