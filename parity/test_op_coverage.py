"""Each public op is compared with TensorFlow, or says why it is not."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DECLARATION = re.compile(r"^(?:\[\[nodiscard\]\] |inline )*(?!using|return)[\w:<>]+[&*]? (\w+)\(", re.MULTILINE)

WITHOUT_A_CASE = {
    "calls/ compares it, through the Python package": {"conv2d_transpose", "depthwise_conv2d"},
    "Its effect is on a file, and calls/ checks it": {"write_to_file"},
    "Its effect is on the graph or the session, and tests/ checks it": {
        "all_variables",
        "global_variables",
        "group",
        "placeholder_with_default",
        "set_random_seed",
        "trainable_variables",
    },
}


def test_each_op_has_a_case_or_a_reason():
    ops = {name for path in ROOT.glob("include/reckon/ops/*.h") for name in DECLARATION.findall(path.read_text())}
    code = "".join(path.read_text() for path in ROOT.glob("parity/cases/*.cc"))
    used = set(re.findall(r"(?<![.\w])(\w+)[(),]", re.sub(r'"(?:[^"\\\n]|\\.)*"|//.*', "", code)))
    excused = set().union(*WITHOUT_A_CASE.values())
    assert {"add", "conv2d", "string_split", "top_k"} <= ops, "the headers are no longer understood"
    assert sorted(ops - used - excused) == []
    assert sorted(excused - ops) == []
