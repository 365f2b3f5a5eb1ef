"""A Markdown editor that styles its source as it is typed."""
