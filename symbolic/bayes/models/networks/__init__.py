"""Models of many variables on plates, and their conditional laws."""
