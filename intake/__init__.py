"""Mail in and out: mailboxes, unpacking, reply text and sender authentication."""
