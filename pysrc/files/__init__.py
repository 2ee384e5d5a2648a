"""Reading and writing model files, text and tables."""
