"""One data set and its settings in, frozen results out. App, command line and report share it."""
