"""The examples are a regression suite. `orrery test examples --update` writes their baselines."""

import json

from support.harness import EXAMPLES, orrery


def test_the_examples_pass_their_own_tests():
    result = orrery("test", EXAMPLES, "--json", status=None, timeout=600)
    report = json.loads(result.stdout)
    checks = [(test["name"], check) for test in report["results"] for check in test["checks"]]

    def described(*statuses):
        return [
            f"{name}: {check['name']}: {check['lines']}"
            for name, check in checks
            if check["status"] in statuses
        ]

    assert not described("failed", "error", "interrupted", "cannot judge")
    assert described("passed")
    assert result.returncode == 0
