# glibc 2.39.
ARG BASE=ubuntu:24.04
FROM ${BASE}
COPY libraries.sh /tmp/
RUN sh -e /tmp/libraries.sh
