"""Result folders and model files."""
