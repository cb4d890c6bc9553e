# /// script
# dependencies = ["jinja2"]
#
# [tool.repro]
# source = "https://github.com/pallets/jinja/issues/1448"
# subject = "jinja2"
# reported = "3.0.1"
# releases = ">=2.9,<=3.1.6"
#
# [[tool.repro.symptom]]
# raises = "UndefinedError"
# match = "'tags' is undefined"
# ///
"""With the default Undefined, a membership test on a missing variable is just false."""

from jinja2 import Template

text = Template("{{ 'yes' if 'red' in tags else 'no' }}").render()
assert text == "no", text
