"""The reports of `verify` as JUnit XML: a test case for each file."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spio_cli.checks.report import Verification
from spio_cli.core.budget import Budget
from spio_cli.core.errors import SpioError
from spio_cli.files.sinks import open_sink
from spio_cli.render.plain import printable
from spio_cli.render.verify_view import finding_lines


def save_junit(path: str, reports: list[Verification], errors: list[tuple[str, SpioError]]) -> None:
    counts = {"tests": len(reports) + len(errors), "failures": sum(not r.ok for r in reports), "errors": len(errors)}
    attributes = {"name": "spio verify"} | {key: str(count) for key, count in counts.items()}
    root = Element("testsuites", attributes)
    suite = SubElement(root, "testsuite", attributes)

    def case(file: str) -> Element:
        return SubElement(suite, "testcase", classname="spio.verify", name=printable(file))

    for report in reports:
        element = case(report.file)
        if report.findings:
            rules = ", ".join(dict.fromkeys(finding.rule for finding in report.findings))
            child = SubElement(element, "system-out") if report.ok else SubElement(element, "failure", message=rules)
            child.text = "\n".join(
                f"{f.severity} " + "\n  ".join(map(printable, finding_lines(f))) for f in report.findings
            )
    for file, error in errors:
        SubElement(case(file), "error", message=printable(error.message)).text = printable(error)
    indent(root)
    with open_sink(path, Budget()) as sink:
        sink.write(tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")
