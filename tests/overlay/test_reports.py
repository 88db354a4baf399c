import pytest

from frodo_zynq import InputError
from frodo_zynq_flow import vendor_reports
from frodo_zynq_flow.vendor_reports import Figures

# As Vivado lays it out after synthesis, and before 2021 with no column for prohibited sites.
UTILIZATION = """\
| Tool Version : Vivado v.2020.2 (win64) Build 1
| Command      : report_utilization -file x.rpt
| Design State : Synthesized
|          Site Type         | Used | Fixed | Available | Util% |
| Slice LUTs*                | 1234 |     0 |     53200 |  2.32 |
|   LUT as Logic             | 1200 |     0 |     53200 |  2.26 |
| Slice Registers            |  567 |     0 |    106400 |  0.53 |
* Note: Each Block RAM Tile only has one FIFO logic available
| Block RAM Tile |  4.5 |     0 |       140 |  3.21 |
| DSPs      |    8 |     0 |       220 |  3.64 |
"""


def test_the_reports_of_a_build(checkout):
    checkout.build()
    assert vendor_reports.read(checkout.output) == [
        Figures("Vitis HLS stand-in", "kernel", "estimated", 1111, 111, 11, 5.5, 1.111),
        Figures("Vivado stand-in", "kernel", "routed", 2222, 222, 22, 2.5, None),
        Figures("Vivado stand-in", "design", "routed", 3333, 222, 22, 2.5, 8.889),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_report_from_windows(tmp_path, encoding):
    path = tmp_path / "x.rpt"
    path.write_bytes(UTILIZATION.replace("\n", "\r\n").encode(encoding))
    expected = Figures("Vivado 2020.2", "design", "synthesized", 1234, 567, 8, 4.5, None)
    assert vendor_reports.read(path) == [expected]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("utilization.rpt", UTILIZATION[:-50], "no line for DSPs"),
        ("utilization.rpt", "", "no line for Tool Version"),
        ("csynth.xml", "<profile>", "not a complete report"),
        ("csynth.xml", "<profile/>", "has no ReportVersion"),
        ("other.txt", "", "none of build.tcl's reports"),
    ],
)
def test_bad_reports(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        vendor_reports.read(tmp_path)


def test_a_missing_report(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        vendor_reports.read(tmp_path / "absent.rpt")
