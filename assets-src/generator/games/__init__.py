"""The models, skies, images and sounds of the two games."""
