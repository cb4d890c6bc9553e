import pytest

from tests.support.project import PYTHON


class Upgrader:
    """Writes two locks, and runs `repro upgrade` between them."""

    def __init__(self, project):
        self.project = project

    def locks(self, good, bad):
        for name, pins in (("good.txt", good), ("bad.txt", bad)):
            self.project.write(name, "".join(f"{pin.replace('~', ' ')}\n" for pin in pins.split()))

    def argv(self, *args, ends=("good.txt", "bad.txt"), command=("python", "use.py")):
        return ("upgrade", *ends, "--python", PYTHON, *args, "--", *command)

    def __call__(self, *args, ends=("good.txt", "bad.txt"), command=("python", "use.py"), **how):
        return self.project.repro(*self.argv(*args, ends=ends, command=command), **how)

    @staticmethod
    def breaks(fields):
        """Return each break as its culprits' releases, followed by its tests' names."""
        return [
            (
                *(f"{each['package']} {each['last_good']} {each['first_bad']}" for each in found["culprits"]),
                *(test.rpartition("::")[2] for test in found["tests"]),
            )
            for found in fields["breaks"]
        ]


@pytest.fixture
def upgrade(project):
    return Upgrader(project)
