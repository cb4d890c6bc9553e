# /// script
# dependencies = ["click"]
#
# [tool.repro]
# source = "https://github.com/pallets/click/issues/2292"
# subject = "click"
# reported = "8.1.3"
# releases = ">=7.0,<=8.5.1"
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "'multiple' is not valid with 'is_flag'"
# ///
"""A flag may be repeated, each use being collected."""

import click


@click.command()
@click.option("--louder", is_flag=True, multiple=True, default=())
def speak(louder):
    assert len(louder) == 2, louder


speak.main(["--louder", "--louder"], standalone_mode=False)
