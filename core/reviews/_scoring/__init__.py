"""From unseen text to a score for each property, with the clause that supports it."""
