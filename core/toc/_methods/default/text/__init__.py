"""The document as the default method reads and counts it."""
