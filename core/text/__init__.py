"""Private: what both models need of text, from decoding to embeddings and language models."""
