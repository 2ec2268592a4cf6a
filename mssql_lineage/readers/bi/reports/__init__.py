"""Power BI reports: legacy and PBIR, in folders and in .pbix and .pbit files."""
