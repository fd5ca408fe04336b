"""The judge's side: comparing states and trees, and drawing them. Standard library only."""
