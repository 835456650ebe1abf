"""`gaosd adapt`: learning a site's rules from its moderators' decisions, in the light install."""
