"""The application: settings, command line, worker and review conversation."""
