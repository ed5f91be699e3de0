"""`Diagnosis`, and each page's results. A study and its settings in, frozen results out."""
