#!/bin/sh -e
# What manylinux wheels may take from the system, and OpenMP, which many assume as well.
# procps has ps and vmstat, which a slim image lacks and old releases of Ray call.
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    libgl1 libglib2.0-0 libgomp1 libice6 libsm6 libstdc++6 libxext6 libxrender1 procps
rm -rf /var/lib/apt/lists/*
