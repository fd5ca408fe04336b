"""What a results folder remembers: its database, the decisions, and the scores that they add up to."""
