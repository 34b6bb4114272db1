"""The default method: a Bayesian model of what each clause is about, and of its stance."""
