"""The reports of `verify` as JUnit XML: a test case for each file."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spio_cli.checks.verify.report import Verification
from spio_cli.core.context import Context
from spio_cli.core.errors import SpioError
from spio_cli.core.findings import Finding
from spio_cli.files.transaction import open_sink
from spio_cli.render.plain import printable
from spio_cli.render.verify_view import finding_lines


class Case(NamedTuple):
    file: str
    outcome: Verification | SpioError
    seconds: float


def save_junit(path: str, cases: Sequence[Case]) -> None:
    elements = [_element(case) for case in cases]
    attributes = {
        "name": "spio verify",
        "tests": str(len(cases)),
        "failures": str(sum(element.find("failure") is not None for element in elements)),
        "errors": str(sum(element.find("error") is not None for element in elements)),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }
    root = Element("testsuites", attributes)
    SubElement(root, "testsuite", attributes).extend(elements)
    indent(root)
    with open_sink(path, Context()) as sink:
        sink.write(tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")


def _element(case: Case) -> Element:
    name = printable(case.file)
    element = Element("testcase", classname="spio.verify", name=name, file=name, time=f"{case.seconds:.3f}")
    outcome = case.outcome
    if isinstance(outcome, SpioError):
        SubElement(element, "error", message=printable(outcome.message)).text = printable(outcome)
    elif outcome.findings:
        text = "\n".join(map(_finding_text, outcome.findings))
        if outcome.ok:
            SubElement(element, "system-out").text = text
        else:
            rules = dict.fromkeys(finding.rule for finding in outcome.findings)
            SubElement(element, "failure", message=", ".join(rules)).text = text
    return element


def _finding_text(finding: Finding) -> str:
    lines = [printable(line) for line in finding_lines(finding)]
    return f"{finding.severity} " + "\n  ".join(lines)
