"""Sentence meaning: trees, paraphrases, search and classification."""
