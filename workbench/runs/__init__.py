"""Cases through a target and a validator, and the store that keeps the results."""
