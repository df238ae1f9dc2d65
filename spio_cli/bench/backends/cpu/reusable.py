"""A prepared product that takes a new x each time."""

import os
import threading
import weakref

import numpy as np

from spio_cli.bench.backends.cpu.sharing import Step
from spio_cli.bench.protocol import Problem
from spio_cli.bench.team import Team
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import rebound


class ReusableProduct:
    _team: Team

    def __init__(self, steps: list[Step], problem: Problem) -> None:
        self._steps = steps
        self._x = problem.x
        self._y = problem.y
        self._start_threads()

    def __call__(self, x: Array) -> Array:
        if self._process != os.getpid():  # threads do not survive a fork
            self._start_threads()
        y = np.empty_like(self._y)
        swaps = [(self._x, x), (self._y, y)]
        with self._turn:  # the steps share their scratch arrays
            try:
                for calls in self._steps:
                    self._team.run([rebound(call, swaps) for call in calls])
            except KeyboardInterrupt:  # the team is out of step
                self._team = self._new_team()
                raise
        return y

    def _start_threads(self) -> None:
        self._process = os.getpid()
        self._turn = threading.Lock()
        self._team = self._new_team()

    def _new_team(self) -> Team:
        team = Team(max(map(len, self._steps)))
        weakref.finalize(self, team.close)
        return team
