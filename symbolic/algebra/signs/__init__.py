"""Whether an expression is positive, given some conditions."""
