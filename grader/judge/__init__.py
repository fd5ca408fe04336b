"""The judge: puts a plan's questions to a confined child, and turns its answers into a result.

``examination`` asks one check, ``marking`` all of them, ``investigation`` looks into a failure, and
``feedback`` words it. Standard library only, since the students' self-check and the platform bundles carry it.
"""
