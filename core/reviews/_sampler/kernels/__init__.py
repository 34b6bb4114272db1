"""The compiled loops. Each does one step over flat arrays; Python owns the arrays and the sweep."""
