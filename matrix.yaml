# yaml-language-server: $schema=matrix.schema.json
# Platforms, suites, and what is known about packages' old releases. docs/matrix.md explains each key.

platforms:
  cuda: { accelerator: cuda }
  debian: { build: docker/debian.Dockerfile }
  ubuntu-20.04: { build: docker/ubuntu-20.04.Dockerfile }
  ubuntu-24.04: { build: docker/ubuntu-24.04.Dockerfile }
  cuda-image: { build: docker/cuda.Dockerfile, accelerator: cuda }
  windows-image: { build: docker/windows.Dockerfile, os: windows }

suites:
  smoke:
    repros: [a3c-local-mode]
    releases: [0.7.6, 0.7.7]
  nightly:
    - folders: [repros]
      releases: minors, reported, pre
    - folders: [mined]
      releases: reported, latest
    - folders: [repros]
      subjects: [ray, stable-baselines3]
      releases: reported, latest
      python: supported
      platforms: [linux, debian, ubuntu-20.04, ubuntu-24.04, windows]
      cover: pairs
    # A part of its own, so that a night without a GPU runner loses none of the pairs above.
    - folders: [repros]
      subjects: [ray, stable-baselines3]
      releases: latest
      python: supported
      platforms: [cuda, cuda-image]
      cover: pairs
    - folders: [repros]
      repros: [gymnasium-*]
      releases: reported, latest
      platforms: [debian, windows]

packages:
  torch:
    hold:
      versions: [1.4.0, 1.11.0, 2.4.1, 2.13.0]
      reason: each release is 0.7 to 3 GB, and a sweep by date would download dozens

  ray:
    amend:
      - releases: "<0.8.5"
        extra: rllib
        add: [pandas]
        reason: RLlib imports pandas without declaring it
      - releases: "<0.7.2"
        extra: rllib
        add: ["tensorflow<2"]
        reason: RLlib imports TensorFlow even for a PyTorch policy
      - releases: ">=1.0,<1.4"
        extra: rllib
        add: ["gym>=0.17"]
        reason: atari-py had no build for Python 3.8, and the gym that does without it is too old for RLlib
      - releases: ">=1.10,<2.10"
        add: [setuptools]
        reason: it imports pkg_resources without declaring setuptools
      - releases: ">=2.2,<2.6"
        extra: rllib
        add: [tensorflow-probability]
        reason: RLlib's registry imports tensorflow-probability without declaring it
      - releases: ">=2.0,<2.3"
        extra: rllib
        add: [pygame]
        reason: the gym that it asks for imports pygame even for CartPole
      - releases: ">=2.30,<2.34"
        extra: rllib
        add: ["numpy<2"]
        reason: RLlib calls numpy.product, which numpy 2 removed
      - { releases: "==2.51.*", extra: tune, add: [pydantic], reason: Tune imports pydantic without declaring it }
      - { releases: "==2.51.*", extra: rllib, add: [pydantic], reason: RLlib imports pydantic without declaring it }

  tensorboardx:
    amend:
      - releases: "<2.5.1"
        add: ["protobuf<3.21"]
        reason: later protobuf releases reject its generated code

  imageio-ffmpeg:
    amend:
      - releases: "<0.4.9"
        add: [setuptools]
        reason: it imports pkg_resources without declaring setuptools
