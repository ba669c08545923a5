"""Milter packets to and from kilter's messages."""

import asyncio
import struct

from kilter.protocol import FilterProtocol, Macro, UnexpectedMessage
from kilter.protocol.buffer import SimpleBuffer
from kilter.protocol.core import FilterMessage, MTAMessage
from kilter.protocol.messages import Abort

from spamodds.errors import FramingError
from spamodds.mail_servers.connections import Connection

_LENGTH_BYTES = 4
_MAX_PACKET_BYTES = 1 << 20
_MAX_REPLY_BYTES = 512
_PACKETS_IN_A_TURN = 200
_NEXT_CLIENT = ord("K")
"""Sendmail's SMFIC_QUIT_NC, which kilter lacks: the connection stays, for another SMTP client."""
_UNREADABLE = (ValueError, AssertionError, RuntimeError, struct.error, UnexpectedMessage)


class Wire:
    def __init__(self, connection: Connection, rest_seconds: float) -> None:
        self._connection = connection
        self._rest_seconds = rest_seconds
        self._packets = 0
        self.protocol = FilterProtocol()

    async def receive(self, patient: bool) -> MTAMessage | None:
        """None when the mail server has hung up. It is `patient` only between packets."""
        while packet := await self._read_packet(patient):
            # One read can bring thousands of packets, and other clients must not wait for them all.
            self._packets += 1
            if self._packets % _PACKETS_IN_A_TURN == 0:
                await asyncio.sleep(0)
            if packet[_LENGTH_BYTES] == _NEXT_CLIENT:
                return Abort()
            # No macro is needed, and kilter fails on those that are not ASCII.
            if packet[_LENGTH_BYTES] != Macro.ident:
                return self._decode(packet)
        return None

    async def send(self, *replies: FilterMessage) -> None:
        names = sum(len(getattr(reply, "name", "")) for reply in replies)
        buffer = SimpleBuffer(names + len(replies) * _MAX_REPLY_BYTES)
        for reply in replies:
            self.protocol.write_to(buffer, reply)
        await self._connection.send(buffer[:].tobytes())

    async def _read_packet(self, patient: bool) -> bytes:
        connection, pending = self._connection, self._connection.pending
        while True:
            if len(pending) >= _LENGTH_BYTES:
                length = int.from_bytes(pending[:_LENGTH_BYTES])
                if not 0 < length <= _MAX_PACKET_BYTES:
                    raise FramingError("a milter packet has an impossible length")
                if len(pending) >= _LENGTH_BYTES + length:
                    return connection.take(_LENGTH_BYTES + length)
            connection.acknowledge()
            if not await connection.fill(self._rest_seconds if patient and not pending else None):
                if pending:
                    raise FramingError("a milter packet has no end")
                return b""

    def _decode(self, packet: bytes) -> MTAMessage:
        buffer = SimpleBuffer(len(packet))
        buffer[:] = packet
        try:
            return next(self.protocol.read_from(buffer))
        except _UNREADABLE:
            raise FramingError("a milter packet is malformed or out of turn") from None
