"""Branch and bound on the total of guesses. Only `optimal` and `lookahead` compile this."""
