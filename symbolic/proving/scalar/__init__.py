"""The prover and the refuter of claims about real numbers."""
