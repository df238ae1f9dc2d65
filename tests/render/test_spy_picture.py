"""The marks on a spy plot's picture."""

import warnings

import numpy as np
import pytest

import spio_cli
from spio_cli.render.spy_picture import Panel, save_spies

pytest.importorskip("matplotlib")


def test_the_largest_magnitudes_are_drawn_without_a_warning(spio):
    spy = spio_cli.info(np.full((2, 2), 1.7e308), shade="magnitude")._spy
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        save_spies("a.png", [Panel("a", spy)])
