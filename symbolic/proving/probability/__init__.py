"""The calculus of densities and expectations that have no formula, and its inequalities."""
