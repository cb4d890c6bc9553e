import threading

import pytest

from harness.cancel import CancelToken
from harness.trials.slots import Slots


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        ({"memory": 4}, {"memory": 4}, True),
        ({"memory": 6}, {"memory": 6}, False),
        ({"cores": 2}, {}, False),
        ({}, {"alone": True}, False),
        ({}, {"cores": 64, "memory": 1000}, False),
    ],
)
def test_admission_by_cores_and_memory(first, second, together):
    slots, admitted = Slots(cores=2, memory=10, cancel=CancelToken()), threading.Event()

    def ask():
        with slots.taken(**second):
            admitted.set()

    with slots.taken(**first):
        threading.Thread(target=ask, daemon=True).start()
        assert admitted.wait(30 if together else 0.05) is together
    assert admitted.wait(30)
