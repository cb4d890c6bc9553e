"""What users write: repros, matrix.yaml and the project that holds them."""
