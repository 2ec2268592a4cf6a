"""The source-to-target workbook."""
