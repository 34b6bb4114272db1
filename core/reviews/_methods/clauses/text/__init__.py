"""From reviews to clauses, each with a vector for its subject and cues to its stance."""
