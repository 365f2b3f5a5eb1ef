"""The trials of `benchmarks.reliability`, in short."""

from random import Random

import pytest

from benchmarks.crashes import Crashes
from benchmarks.soak import ALLOWED_RISE, judge


@pytest.mark.timeout(300)
def test_killing_the_app_and_its_runners_loses_doubles_and_strands_nothing(tmp_path):
    findings = Crashes(tmp_path, tasks=16, kills=6, seed=1).run()
    assert not findings.faults
    assert findings.figures["tasks completed"] == 16


def samples(memory):
    noise = Random(1)
    flat = dict.fromkeys(ALLOWED_RISE, 10) | {"kinds": {}}
    return [flat | {"memory_mb": memory(minute) + noise.uniform(-3, 3)} for minute in range(60)]


def test_the_soak_allows_for_warming_up_and_for_spikes_but_not_for_a_slow_leak():
    assert not judge(samples(lambda minute: 200 + 4 * min(minute, 15))).faults
    assert not judge(samples(lambda minute: 300 if minute == 59 else 200)).faults
    [fault] = judge(samples(lambda minute: 200 + minute / 2)).faults
    assert fault.startswith("memory_mb rose")
