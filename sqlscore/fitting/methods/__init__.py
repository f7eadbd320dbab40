"""One module a method. Each has `fit(training) -> Fitted`."""
