"""`gaosd serve`: one pipeline behind four protocols, each a view of `core.results.Result`."""
