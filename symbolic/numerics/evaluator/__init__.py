"""The evaluator of terms. It tries claims at points, and shares no rule with the provers."""
