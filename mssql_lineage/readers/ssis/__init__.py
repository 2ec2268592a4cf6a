"""Follows columns through SSIS packages. Their SQL goes through the T-SQL passes."""
