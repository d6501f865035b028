"""The results of checking documents, as text, JSON and HTML."""
