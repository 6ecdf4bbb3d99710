"""The Neo4j engine, and a local server for it."""
