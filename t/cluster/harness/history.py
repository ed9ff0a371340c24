"""Recording every state of some objects, to show that something never happened in between."""

import contextlib
import http.client
import json
import socket
import threading
import urllib.parse

from harness.kube import path_of
from harness.waiting import eventually


@contextlib.contextmanager
def history(kube, kind, namespace=None, labels=""):
    """Gives a list that, after the block, holds a {name: object} for each change within it."""
    path = f"{path_of(kind, namespace)}?{urllib.parse.urlencode({'labelSelector': labels})}"
    start = kube.request("GET", path)
    states = [by_name(start["items"])]
    connection = http.client.HTTPSConnection("127.0.0.1", 6443, context=kube.tls)
    watch = f"{path}&watch=true&resourceVersion={start['metadata']['resourceVersion']}"
    connection.request("GET", watch, headers={"Authorization": f"Bearer {kube.token}"})
    reader = threading.Thread(target=record, args=(connection.getresponse(), states))
    reader.start()
    try:
        yield states
        eventually(
            lambda: versions(states[-1]) == versions(by_name(kube.list(kind, namespace, labels)))
        )
    finally:
        connection.sock.shutdown(socket.SHUT_RDWR)
        reader.join()
        connection.close()


def record(events, states):
    with contextlib.suppress(OSError, http.client.HTTPException, json.JSONDecodeError):
        for event in map(json.loads, events):
            state = {**states[-1], **by_name([event["object"]])}
            if event["type"] == "DELETED":
                del state[event["object"]["metadata"]["name"]]
            states.append(state)


def by_name(objects):
    return {each["metadata"]["name"]: each for each in objects}


def versions(state):
    return {name: each["metadata"]["resourceVersion"] for name, each in state.items()}


def statuses(states, handle):
    return [state[handle.name].get("status", {}) for state in states if handle.name in state]


def phases(states, handle):
    """Each phase once, in the order in which they came."""
    return list(dict.fromkeys(status["phase"] for status in statuses(states, handle)))
