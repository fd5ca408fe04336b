"""The side that runs while a plan is made, with the reference at hand."""
