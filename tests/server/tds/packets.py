"""Messages as packets on a socket, in TLS once that is agreed (MS-TDS 2.2.3)."""

import ssl
import struct

SQL_BATCH, RPC, RESPONSE, ATTENTION, PRELOGIN = 0x01, 0x03, 0x04, 0x06, 0x12
PACKET_SIZE = 4096

# Type, status, length, session, packet number, window.
_HEADER = struct.Struct(">BBHHBB")
_END_OF_MESSAGE = 0x01
_SESSION = 51


class Channel:
    def __init__(self, socket):
        self._socket = socket
        self._tls = None
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()

    def receive(self):
        """The type and the data of the next message."""
        parts, status = [], 0
        while not status & _END_OF_MESSAGE:
            kind, status, length, *_ = _HEADER.unpack(self._read(_HEADER.size))
            parts.append(self._read(length - _HEADER.size))
        return kind, b"".join(parts)

    def send(self, data, kind=RESPONSE):
        room = PACKET_SIZE - _HEADER.size
        for number, start in enumerate(range(0, len(data), room), 1):
            part = data[start : start + room]
            status = _END_OF_MESSAGE if start + room >= len(data) else 0
            packet = _HEADER.pack(kind, status, _HEADER.size + len(part), _SESSION, number % 256, 0) + part
            if self._tls:
                self._tls.write(packet)
                packet = self._outgoing.read()
            self._socket.sendall(packet)

    def start_tls(self, context):
        """The handshake travels inside PRELOGIN packets. After it, packets travel inside TLS."""
        tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        finished = False
        while not finished:
            self._incoming.write(self.receive()[1])
            try:
                tls.do_handshake()
                finished = True
            except ssl.SSLWantReadError:
                pass
            self.send(self._outgoing.read(), PRELOGIN)
        self._tls = tls

    def _read(self, size):
        data = b""
        while len(data) < size:
            data += (self._decrypted if self._tls else self._plain)(size - len(data))
        return data

    def _plain(self, most):
        if data := self._socket.recv(most):
            return data
        raise ConnectionError("The client has closed the connection.")

    def _decrypted(self, most):
        while True:
            try:
                if data := self._tls.read(most):
                    return data
                raise ConnectionError("The client has ended TLS.")
            except ssl.SSLWantReadError:
                self._incoming.write(self._plain(65536))
