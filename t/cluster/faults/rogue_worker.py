"""Takes one job as a worker would, and then breaks the protocol in the way that argv[1] names."""

import json
import signal
import socket
import struct
import sys

HEADER = struct.Struct("=HHI")
READY, LOOKUP, RESULT = 1, 3, 5

supervisor = socket.socket(fileno=3)


def receive():
    version, _, length = HEADER.unpack(supervisor.recv(HEADER.size, socket.MSG_WAITALL))
    return version, json.loads(supervisor.recv(length, socket.MSG_WAITALL))


def frame(kind, payload, length=None, newer=0):
    return HEADER.pack(version + newer, kind, length or len(payload)) + payload


version, _ = receive()
supervisor.sendall(frame(READY, b"{}"))
while "job" not in receive()[1]:
    pass
done = b'{"outcome": 0}'
supervisor.sendall(
    {
        "torn": frame(RESULT, done)[:-3],
        "torn-header": frame(RESULT, done)[:5],
        "stalled": frame(RESULT, done)[:-3],
        "oversized": frame(RESULT, done, length=2**32 - 1),
        "not-json": frame(RESULT, b"\xff\0{"),
        "other-version": frame(RESULT, done, newer=1),
        "unknown-outcome": frame(RESULT, b'{"outcome": 99}'),
        "unknown-kind": frame(LOOKUP, b'{"kind": -1, "key": "a"}'),
    }[sys.argv[1]]
)
if not sys.argv[1].startswith("torn"):
    signal.pause()
