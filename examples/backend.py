"""A whole backend, to copy and change: `spio bench a.mtx --backend examples/backend.py --backend scipy`."""

import numpy as np

from spio_cli.bench.protocol import Backend, Job, Method, Skip


class Scatter(Backend):
    def methods(self, op, transpose):
        return [Method("coo")] if op == "spmv" and not transpose else []

    def prepare(self, problem):
        coo = problem.matrix
        if coo.base or problem.beta:
            raise Skip("it needs base 0 and beta 0")

        def run():
            problem.y[:] = 0
            np.add.at(problem.y, coo.rows, problem.alpha * coo.values * problem.x[coo.cols])

        return Job(run, result=lambda: problem.y)


backend = Scatter()
