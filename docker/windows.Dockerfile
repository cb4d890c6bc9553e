# Needs a Windows host whose engine runs Windows containers. Nano Server lacks DLLs that wheels use.
ARG BASE=mcr.microsoft.com/windows/servercore:ltsc2022
FROM ${BASE}
