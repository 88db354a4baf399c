"""Just enough of TLS 1.3's plaintext messages (RFC 8446) to send any key share and read a reply."""

import socket
import struct
from contextlib import contextmanager

from frodo_zynq_sim.meter.site import DEADLINE_S, LOOPBACK

ALERT, HANDSHAKE, APPLICATION_DATA = 21, 22, 23
CLIENT_HELLO, SERVER_HELLO = 1, 2
SUPPORTED_GROUPS, SIGNATURE_ALGORITHMS, PADDING, SUPPORTED_VERSIONS, KEY_SHARE = 10, 13, 21, 43, 51
FATAL, ILLEGAL_PARAMETER, DECODE_ERROR, INTERNAL_ERROR = 2, 47, 50, 80
TLS_1_2, TLS_1_3, AES_128_GCM, ECDSA_P256 = b"\3\3", b"\3\4", b"\x13\1", b"\4\3"
MAX_RECORD = 16384


def u16(number):
    return number.to_bytes(2, "big")


def vector(width, data):
    return len(data).to_bytes(width, "big") + data


def record(kind, data):
    return bytes([kind]) + TLS_1_2 + vector(2, data)


def _hello(kind, session, choices, extensions):
    listed = b"".join(u16(number) + vector(2, data) for number, data in extensions.items())
    body = TLS_1_2 + bytes(32) + vector(1, session) + choices + vector(2, listed)
    message = bytes([kind]) + vector(3, body)
    starts = range(0, len(message), MAX_RECORD)
    return b"".join(record(HANDSHAKE, message[start : start + MAX_RECORD]) for start in starts)


def client_hello(code_point, share):
    extensions = {
        SUPPORTED_VERSIONS: vector(1, TLS_1_3),
        SUPPORTED_GROUPS: vector(2, u16(code_point)),
        SIGNATURE_ALGORITHMS: vector(2, ECDSA_P256),
        KEY_SHARE: vector(2, u16(code_point) + vector(2, share)),
    }
    return _hello(CLIENT_HELLO, b"", vector(2, AES_128_GCM) + vector(1, b"\0"), extensions)


def server_hello(session, code_point, share):
    extensions = {SUPPORTED_VERSIONS: TLS_1_3, KEY_SHARE: u16(code_point) + vector(2, share)}
    return _hello(SERVER_HELLO, session, AES_128_GCM + b"\0", extensions)


def _receive(link, size):
    data = b""
    while len(data) < size:
        piece = link.recv(size - len(data))
        assert piece, "the peer closed the connection"
        data += piece
    return data


def read_record(link):
    kind, _, size = struct.unpack(">BHH", _receive(link, 5))
    return kind, _receive(link, size)


def read_offer(link):
    """Returns a ClientHello's or ServerHello's session id, cipher suites and extensions."""
    message = b""
    while len(message) < 4 + int.from_bytes(message[1:4], "big"):
        kind, data = read_record(link)
        assert kind == HANDSHAKE, data
        message += data
    rest = message[38:]

    def take(size):
        nonlocal rest
        taken, rest = rest[:size], rest[size:]
        return taken

    def take_vector(width):
        return take(int.from_bytes(take(width), "big"))

    session = take_vector(1)
    suites = take_vector(2) + take_vector(1) if message[0] == CLIENT_HELLO else take(3)
    take(2)
    extensions = {}
    while number := take(2):
        extensions[int.from_bytes(number, "big")] = take_vector(2)
    if message[0] == CLIENT_HELLO:  # its key shares are a list
        extensions[KEY_SHARE] = extensions[KEY_SHARE][2:]
    return session, suites, extensions


def read_hello(link):
    """Returns the session id, and the group and bytes of the first key share."""
    session, _, extensions = read_offer(link)
    code_point, size = struct.unpack_from(">HH", extensions[KEY_SHARE])
    return session, code_point, extensions[KEY_SHARE][4 : 4 + size]


def connect(port):
    return socket.create_connection((LOOPBACK, port), DEADLINE_S)


@contextmanager
def listen():
    """Yields a listening socket and its port."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(DEADLINE_S)
        yield listener, listener.getsockname()[1]


def accept(listener):
    link, _ = listener.accept()
    link.settimeout(DEADLINE_S)
    return link
