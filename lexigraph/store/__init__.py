"""Everything that is kept: the graph on either engine, the catalog and the workspace's files. All Cypher is here."""
