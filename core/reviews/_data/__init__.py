"""Reviews, their phrases and clauses, and properties, as records and arrays."""
