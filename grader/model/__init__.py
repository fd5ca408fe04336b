"""The values that pass between the stages: a submission, a plan and a result. Standard library only."""
