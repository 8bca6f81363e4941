"""The statistics and the report that the audits of all families share."""
