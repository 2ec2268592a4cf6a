"""Listens on the loopback address, records what arrives, and answers as a test has scripted."""

import socket
import socketserver
import ssl
import threading
from contextlib import suppress

from tests.server.tds import packets, requests, tokens
from tests.server.tds.requests import Query
from tests.server.tds.tokens import Error, Rows

#: In place of an answer: say nothing until the client cancels.
SILENCE = object()
#: In place of an answer: close the connection.
HANG_UP = object()


class Stub(socketserver.ThreadingTCPServer):
    """Unscripted SQL gets an error, and fails the test when the `with` block ends."""

    def __init__(self, certificate, key):
        super().__init__(("127.0.0.1", 0), _Session)
        self.port = self.server_address[1]
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        # TLS 1.3 belongs to TDS 8, which is Encrypt=strict.
        self.tls.maximum_version = ssl.TLSVersion.TLSv1_2
        self.tls.load_cert_chain(certificate, key)
        self.logins = []
        self.queries = []
        self.cancels = 0
        self.problems = []
        self._sockets = []
        self._answers = []
        self._refusals = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.server_close()
        assert not self.problems, self.problems

    @property
    def connections(self):
        """How many were ever accepted."""
        return len(self._sockets)

    def process_request(self, request, client_address):
        self._sockets.append(request)
        super().process_request(request, client_address)

    def answer(self, fragment, *parts):
        """Give Rows, Info and Error parts to SQL that contains `fragment`. The latest script wins."""
        self._answers.insert(0, (fragment, parts))

    def refuse(self, *errors, database=None):
        """Fail logins, to one database or to all. With no errors, accept them again."""
        self._refusals[database] = errors

    def refusal_of(self, login):
        self.logins.append(login)
        return self._refusals.get(login.database) or self._refusals.get(None)

    def answer_to(self, query):
        self.queries.append(query)
        for fragment, parts in self._answers:
            if fragment in query.sql:
                return parts
        self.problems.append(f"No answer is scripted for: {query.sql[:200]}")
        return (Error(50000, self.problems[-1]),)


class _Session(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.channel = packets.Channel(self.request)
        try:
            if self._log_in():
                while True:
                    self._respond(*self.channel.receive())
        except (ConnectionError, ssl.SSLError):
            pass  # One side has hung up, or the client has refused the certificate.
        except Exception as error:
            self.server.problems.append(repr(error))
            raise

    def _log_in(self):
        asked = requests.asks_for_encryption(self.channel.receive()[1])
        self.channel.send(tokens.prelogin(asked))
        self.channel.start_tls(self.server.tls)
        login = requests.login(self.channel.receive()[1], asked)
        errors = self.server.refusal_of(login)
        self.channel.send(tokens.batch_response(errors) if errors else tokens.logged_in(login.database))
        return not errors

    def _respond(self, kind, data):
        if kind == packets.ATTENTION:
            self.server.cancels += 1
            self.channel.send(tokens.done(tokens.DONE, tokens.CANCELLED))
        elif kind == packets.SQL_BATCH:
            self._answer(requests.batch(data), tokens.batch_response)
        elif kind == packets.RPC:
            self._call(*requests.rpc(data))
        else:
            raise NotImplementedError(f"The stub cannot read a message of type {kind:#x}.")

    def _call(self, name, arguments):
        if name == "sp_prepexec":
            _, declared, sql, *values = arguments
            query = Query(sql, declared, tuple(values))
            self._answer(query, lambda parts: tokens.rpc_response(parts, handle=1))
        elif name == "sp_unprepare":
            self.channel.send(tokens.rpc_response([]))
        elif "sp_datatype_info" in name:
            # pyodbc asks for the sizes of types when it connects, and has defaults.
            self.channel.send(tokens.rpc_response([Rows()]))
        elif "sp_describe_undeclared_parameters" in name:
            # pyodbc asks for the type of a NULL, and sends it as varchar if the server cannot tell.
            self.channel.send(tokens.rpc_response([Error(11506, "The type cannot be deduced.")]))
        else:
            raise NotImplementedError(f"The stub has no procedure {name}.")

    def _answer(self, query, response):
        parts = self.server.answer_to(query)
        if HANG_UP in parts:
            raise ConnectionAbortedError
        if SILENCE not in parts:
            self.channel.send(response(parts))
