"""A result too large for memory ends in an error."""

import subprocess
import sys

import pytest

ALL_TRUE = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import guha, polars
frame = polars.DataFrame({f"x{number}": [True, True] for number in range(40)})
for succedent in ("x0", "*"):
    try:
        antecedent = {"length": 40, "literals": "*"}
        guha.mine(frame, antecedent=antecedent, succedent=succedent, quantifiers={"base": 1}, threads=2)
    except guha.LimitError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
def test_long_rules_stop_within_two_gigabytes():
    ended = subprocess.run([sys.executable, "-c", ALL_TRUE], capture_output=True, text=True, check=False)
    assert ended.stdout.count("the true rules take more than 500 MB") == 2, ended.stderr
