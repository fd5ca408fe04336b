"""The other graders, one to a file."""

from benchmarks.peers import check50, gradescope_utils, nbgrader, otter_grader, pytest

PEERS = {
    module.PEER.name: module.PEER for module in (gradescope_utils, pytest, check50, nbgrader, otter_grader)
}
