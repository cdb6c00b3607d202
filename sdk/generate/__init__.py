"""Writes the client libraries' message code from `proto/native.proto`."""
