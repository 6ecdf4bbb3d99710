"""A corpus in a workspace: how it is read, what changes its documents, and how those are stored."""
