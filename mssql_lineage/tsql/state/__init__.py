"""The abstract interpreter's state: values, scopes, frames and the catalog."""
