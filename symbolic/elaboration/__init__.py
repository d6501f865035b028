"""From the form of a formula to what it means."""
