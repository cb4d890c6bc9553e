# Wheels bring their own CUDA libraries and the engine mounts the driver's, so "base" is enough.
ARG BASE=nvidia/cuda:12.6.3-base-ubuntu22.04
FROM ${BASE}
COPY libraries.sh /tmp/
RUN sh -e /tmp/libraries.sh
