"""The Schedules page, the schedule form, and the links to a schedule from other pages."""
