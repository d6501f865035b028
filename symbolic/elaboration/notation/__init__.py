"""What each kind of notation means."""
