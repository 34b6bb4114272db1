"""Private: decoding, tokens, sentences, parts of speech and embeddings, for both models."""
