"""`postroom eval`: measuring the pipeline on a folder of labelled documents."""
