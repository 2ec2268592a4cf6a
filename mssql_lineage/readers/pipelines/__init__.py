"""Reads the pipelines of Data Factory, Synapse and Fabric."""
