"""The public data sets that can be named in place of a path."""
