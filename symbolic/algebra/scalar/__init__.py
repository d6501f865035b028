"""Normal forms, roots, regions and case analysis for real expressions."""
