"""Makes charts, plots, sketches, documents, slides and spreadsheets from plain data."""
