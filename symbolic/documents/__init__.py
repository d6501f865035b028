"""What a document claims, and the verdict on each of its steps."""
