"""Reading files, preparing columns, examples and the synthetic setup."""
