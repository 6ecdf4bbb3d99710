"""Files and services in, tables of nodes and edges out. Nothing here knows a database."""
