"""A Sidecar to a Decision: candidates, the two model calls and the two gates."""
