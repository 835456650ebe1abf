"""Teaching a pipeline a site's own rules. Only `fine_tuning` and its trainer need torch."""
