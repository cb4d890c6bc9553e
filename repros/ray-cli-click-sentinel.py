# /// script
# requires-python = ">=3.10,<3.11"
# dependencies = ["ray"]
#
# [tool.repro]
# title = "click 8.3 breaks every ray command"
# source = "https://github.com/ray-project/ray/issues/56747"
# subject = "ray"
# reported = "2.51.1"
# releases = ">=2.48.0,<2.54"
# affected = [{releases = "<2.53.0", python = "<3.11", with = ["click>=8.3,<8.5.1"]}]
# as-of = "2025-11-17"
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = "is not a valid Sentinel"
# frame = "add_command_alias"
# ///
"""Even "ray --version" dies on import with click 8.3, on a Ray that worked the day before.

Cause: Ray deep-copies its commands to give them aliases. click 8.3 marks an unset
default with an enum member whose value is a bare object(), and Python 3.10 copies a
member by looking up a copy of its value, which fails. Newer Pythons return the member
itself, so the bug needs 3.10, which the report does not say. Ray 2.51 excludes only
click 8.3.0 and broke again when 8.3.1 came out; 2.52 excludes 8.3.* but not 8.4; 2.53
stops copying. click 8.5.1 mends it from the other side.

Workaround: install "click<8.3".
"""

import ray
from click.testing import CliRunner
from ray.scripts.scripts import cli

result = CliRunner().invoke(cli, ["--version"], catch_exceptions=False)
assert result.exit_code == 0 and ray.__version__ in result.output, result.output
