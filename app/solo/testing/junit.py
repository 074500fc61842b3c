"""Results as JUnit XML. A step that nothing ran is a skipped test, so no dashboard counts it as passed."""

import os
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from solo.testing.model import CaseResult, SkillResult

NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit(results: Sequence[SkillResult]) -> bytes:
    top = Element("testsuites", name="solo")
    for result in results:
        suite = SubElement(top, "testsuite", name=result.name)
        for case in result.cases:
            _add(suite, result, case)
        for step in result.untested:
            name, reason = f"step {step.id}: {step.title}", f"untested: {step.reason}"
            _add(suite, result, CaseResult(name, "skipped", "SKILL.md", step.line, reason=reason))
    for element in (top, *top):
        tests = list(element.iter("testcase"))
        element.attrib |= {
            "tests": str(len(tests)),
            "failures": str(len(list(element.iter("failure")))),
            "errors": "0",
            "skipped": str(len(list(element.iter("skipped")))),
            "time": f"{sum(float(test.attrib['time']) for test in tests):.3f}",
        }
    indent(top)
    text = NOT_XML.sub("\ufffd", tostring(top, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _add(suite: Element, result: SkillResult, case: CaseResult) -> None:
    test = SubElement(suite, "testcase", classname=result.name, name=case.name, time=f"{case.seconds:.3f}")
    test.attrib |= {"file": os.path.relpath(result.root / case.file), "line": str(case.line or 1)}
    if case.status == "skipped":
        SubElement(test, "skipped", message=case.reason)
    elif case.status == "failed":
        failure = SubElement(test, "failure", message=case.failures[0].message)
        failure.text = "\n\n".join(f"{each.message}\n{each.detail}".strip() for each in case.failures)
