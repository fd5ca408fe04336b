"""The judge: puts a plan's questions to a confined child, and turns its answers into marks and feedback.

Read it in this order: ``examination`` asks one check, ``marking`` asks them all, ``investigation`` looks into
a failure, and ``feedback`` words it. Standard library only, since the self-check and the bundles carry it.
"""
