"""All that lasts: the tree, the audit log and the catalog."""
