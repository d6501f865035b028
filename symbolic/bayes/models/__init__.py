"""Any likelihood with any prior."""
