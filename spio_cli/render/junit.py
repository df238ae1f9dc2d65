"""The reports of `verify` as JUnit XML: a test case for each file."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spio_cli.checks.verify.report import Verification
from spio_cli.core.context import Context
from spio_cli.core.errors import SpioError
from spio_cli.core.findings import Finding
from spio_cli.files.transaction import open_sink
from spio_cli.render.plain import printable
from spio_cli.render.verify_view import finding_lines


def save_junit(path: str, reports: list[Verification], errors: list[tuple[str, SpioError]]) -> None:
    attributes = {
        "name": "spio verify",
        "tests": str(len(reports) + len(errors)),
        "failures": str(sum(not report.ok for report in reports)),
        "errors": str(len(errors)),
    }
    root = Element("testsuites", attributes)
    suite = SubElement(root, "testsuite", attributes)

    def case(file: str) -> Element:
        return SubElement(suite, "testcase", classname="spio.verify", name=printable(file))

    for report in reports:
        element = case(report.file)
        if not report.findings:
            continue
        if report.ok:
            child = SubElement(element, "system-out")
        else:
            rules = dict.fromkeys(finding.rule for finding in report.findings)
            child = SubElement(element, "failure", message=", ".join(rules))
        child.text = "\n".join(_finding_text(finding) for finding in report.findings)
    for file, error in errors:
        child = SubElement(case(file), "error", message=printable(error.message))
        child.text = printable(error)
    indent(root)
    with open_sink(path, Context()) as sink:
        sink.write(tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")


def _finding_text(finding: Finding) -> str:
    lines = [printable(line) for line in finding_lines(finding)]
    return f"{finding.severity} " + "\n  ".join(lines)
