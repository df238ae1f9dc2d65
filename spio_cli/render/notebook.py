"""Reports as Python users see them: the command's screen as text, or as HTML with a picture."""

import base64
import html
import io
from contextlib import redirect_stdout
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from spio_cli.analysis.report import Info
from spio_cli.checks.compare.report import Diff
from spio_cli.checks.verify.report import Verification
from spio_cli.render import diff_view, plain, solve_view, spy_picture, verify_view
from spio_cli.render.figures import figure_bytes
from spio_cli.render.info import view
from spio_cli.solving.report import Solution

_PICTURE_WIDTH = 480  # pixels


def as_text(report: Any) -> str:
    with redirect_stdout(io.StringIO()) as screen:
        if isinstance(report, Info):
            view.show(report, verbose=False)
        elif isinstance(report, Verification):
            verify_view.show(report, verbosity=0)
        elif isinstance(report, Diff):
            diff_view.show(report)
        elif isinstance(report, Solution):
            solve_view.show(report)
        else:
            print(plain.summary(report))
    notices = [f"{label}: {plain.printable(text)}" for label, text in plain.notice_lines(None, report.notices, 0)]
    return "\n".join([*notices, screen.getvalue().rstrip("\n")])


def as_html(report: Any) -> str:
    spy = getattr(report, "_spy", None)
    if spy is None or find_spec("matplotlib") is None:
        return f"<pre>{html.escape(as_text(report))}</pre>"
    text = as_text(replace(report, _spy=None))
    picture = figure_bytes("png", *spy_picture.drawing([spy_picture.Panel("", spy)]))
    source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    return f'<pre>{html.escape(text)}</pre><img alt="spy plot" width="{_PICTURE_WIDTH}" src="{source}">'
