"""The field record: what crews report of each cable, checked against the plan."""
