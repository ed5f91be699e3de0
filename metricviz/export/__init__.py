"""What users take away: JSON, a summary, a report, CSV files and a code snippet."""
