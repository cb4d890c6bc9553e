# glibc 2.36. An image holds only the OS: the harness mounts each cell's Python and environment.
ARG BASE=debian:12-slim
FROM ${BASE}
COPY libraries.sh /tmp/
RUN sh -e /tmp/libraries.sh
