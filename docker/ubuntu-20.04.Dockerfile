# glibc 2.31, for what shows only on an old LTS.
ARG BASE=ubuntu:20.04
FROM ${BASE}
COPY libraries.sh /tmp/
RUN sh -e /tmp/libraries.sh
