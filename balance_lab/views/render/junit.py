"""The gate as JUnit XML: one test case for each check, and the notices as the suite's output."""

import re
from xml.etree import ElementTree

from balance_lab.format import Fields
from balance_lab.views.blocks import plain_text
from balance_lab.views.present.caveats import notice_lines

_SUITE = "balance_lab.gate"
# XML 1.0 has no way to write these, not even as entities.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(result: Fields) -> bytes:
    statuses = [check["status"] for check in result["checks"]]
    counts = {"tests": str(len(statuses)), "failures": str(statuses.count("failed")), "errors": "0"}
    skips = str(statuses.count("skipped") + statuses.count("not_run"))
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=_SUITE, skipped=skips)
    for check in result["checks"]:
        case = ElementTree.SubElement(suite, "testcase", classname=_SUITE, name=check["name"])
        text = _legal("\n".join([check["summary"], *check["findings"], check["advice"]]).strip())
        if check["status"] == "passed":
            ElementTree.SubElement(case, "system-out").text = text
        elif check["status"] == "failed":
            ElementTree.SubElement(case, "failure", message=_legal(check["detail"])).text = text
        else:
            ElementTree.SubElement(case, "skipped", message=text)
    if notices := list(map(plain_text, notice_lines(result.get("notices", [])))):
        ElementTree.SubElement(suite, "system-out").text = _legal("\n".join(notices))
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"


def _legal(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
