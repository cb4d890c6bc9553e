# Where and on which releases the repros run. This file lies over the packaged one, which
# brings the platforms and what is known about old releases.

suites:
  # Each night runs those of these cells that have no result yet: the last patch of each
  # minor version, the reported release, and a pre-release if it is the newest.
  nightly:
    releases: minors, reported, pre
    # python: [auto, "3.12"]        # or: supported
    # platforms: [linux, windows]
    # cover: pairs                  # far fewer cells than every combination
