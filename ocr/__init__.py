"""Bytes to a Sidecar: pages, lines, words, boxes and confidence."""
