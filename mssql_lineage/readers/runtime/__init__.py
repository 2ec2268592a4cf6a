"""Lineage from what really ran: event XML, the calls that it shows, and their flows."""
