"""The bundled and the generated tables."""
