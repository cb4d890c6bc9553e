import time
from contextlib import suppress

import psutil


def ended(processes):
    """Waits for it, a minute at most. An orphan may stay a zombie where nothing reaps it."""
    for _ in range(600):
        if not any(map(_alive, processes)):
            return True
        time.sleep(0.1)
    return False


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
