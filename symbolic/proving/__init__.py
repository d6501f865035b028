"""The prover, the refuter and their verdicts."""
