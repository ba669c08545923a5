"""A milter for Postfix and Sendmail. On any fault it hangs up, and the mail server's own default applies."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from time import perf_counter

from kilter.protocol import messages as packets
from kilter.protocol.core import FilterMessage
from kilter.protocol.messages import ActionFlags, ProtocolFlags

from spamodds.errors import FramingError, SpamoddsError
from spamodds.mail_servers import tagging
from spamodds.mail_servers.connections import Connection
from spamodds.mail_servers.faults import fault_of
from spamodds.mail_servers.milter_wire import Wire
from spamodds.mail_servers.rating import rate
from spamodds.service import Service

_OLDEST, _NEWEST = 2, 6
_ACTIONS = ActionFlags.ADD_HEADERS | ActionFlags.CHANGE_HEADERS
# Skip the steps that are not needed, and answer none of the others, so that a mail is one round trip.
_STEPS = (
    (ProtocolFlags.NO_CONNECT | ProtocolFlags.NO_HELO | ProtocolFlags.NO_DATA | ProtocolFlags.NO_UNKNOWN)
    | (ProtocolFlags.NR_SENDER | ProtocolFlags.NR_RECIPIENT | ProtocolFlags.NR_HEADER)
    | (ProtocolFlags.NR_END_OF_HEADERS | ProtocolFlags.NR_BODY)
)
_REJECTION = b"550 5.7.1 This mail looks like spam\0"
_DEFERRAL = b"451 4.7.1 This mail has too many X-Spam headers\0"

_log = logging.getLogger("spamodds")


@dataclass
class _Mail:
    limit: int
    raw: bytearray | None = field(default_factory=bytearray)
    """None once it is past the limit."""
    recipients: int = 0
    user: str | None = None
    """The recipient, if there is only one."""
    spam_headers: list[str] = field(default_factory=list)

    def note(self, event: packets.Message) -> None:
        match event:
            case packets.Header(name, value):
                self._add(b"%b: %b\r\n" % (name.encode(), bytes(value)))
                if tagging.is_spam_header(name) and len(self.spam_headers) <= tagging.MAX_FORGED:
                    self.spam_headers.append(name.lower())
            case packets.EndOfHeaders():
                self._add(b"\r\n")
            case packets.Body() | packets.EndOfMessage():
                self._add(event.content)
            case packets.EnvelopeRecipient(recipient):
                self.recipients += 1
                address = str(recipient, errors="surrogateescape").strip("<>").lower()
                self.user = address if address and self.recipients == 1 else None

    def take(self) -> bytes | None:
        raw, self.raw = self.raw, None
        return None if raw is None else bytes(raw)

    def _add(self, data: bytes | memoryview) -> None:
        if self.raw is not None and len(self.raw) + len(data) <= self.limit:
            self.raw += data
        else:
            self.raw = None


async def converse(service: Service, connection: Connection) -> None:
    wire = Wire(connection, service.settings.milter_timeout)
    try:
        if offer := await wire.receive(patient=False):
            await wire.send(_negotiate(offer))
            while await _pass_mail(service, connection, wire):
                pass
    except Exception as error:
        service.meters.request("milter", fault_of(error).status, 0)
        # The protocol has no way to tell the mail server why.
        if isinstance(error, SpamoddsError):
            _log.warning("The milter hung up: %s", error)


def _negotiate(offer: packets.Message) -> packets.Negotiate:
    if (
        not isinstance(offer, packets.Negotiate)
        or offer.version < _OLDEST
        or _ACTIONS not in offer.action_flags
    ):
        raise FramingError("the mail server must first offer to add and change headers")
    return packets.Negotiate(min(offer.version, _NEWEST), _ACTIONS, _STEPS & offer.protocol_flags)


async def _pass_mail(service: Service, connection: Connection, wire: Wire) -> bool:
    """Follow one mail to its end, or until it is given up. False when no more will come."""
    mail = _Mail(service.settings.max_body_bytes)
    connection.release()
    connection.resting = True
    while not isinstance(event := await wire.receive(patient=True), packets.Abort):
        if event is None or isinstance(event, packets.Close):
            return False
        if isinstance(event, packets.Negotiate):
            raise FramingError("the options are already agreed")
        if isinstance(event, packets.EnvelopeFrom):
            mail = _Mail(mail.limit)
        connection.resting = False
        mail.note(event)
        if mail.raw is None:
            connection.release()
        if isinstance(event, packets.EndOfMessage):
            started, status = perf_counter(), 413 if mail.raw is None else 200
            await wire.send(*await _decide(service, mail))
            service.meters.request("milter", status, perf_counter() - started)
            break
        if wire.protocol.needs_response(event):
            await wire.send(packets.Continue())
    return True


async def _decide(service: Service, mail: _Mail) -> list[FilterMessage]:
    # Postfix reads the whole head again for each removal.
    if len(mail.spam_headers) > tagging.MAX_FORGED:
        return [packets.ReplyCode(_DEFERRAL)]
    if (raw := mail.take()) is None:
        _log.warning("The milter left a mail of over %d bytes untagged; raise --max-body-bytes", mail.limit)
        return [*_removals(mail.spam_headers, set()), packets.Continue()]
    verdict = await service.score(raw, mail.user)
    if verdict.spam_probability >= (service.settings.milter_reject or float("inf")):
        return [packets.ReplyCode(_REJECTION)]
    kept = tagging.spared(raw, verdict.label) if mail.spam_headers else set()
    headers = tagging.headers_for(rate(verdict, service.settings.spam_cutoff))
    insertions = [packets.InsertHeader(0, name, value.encode()) for name, value in reversed(headers.items())]
    return [*_removals(mail.spam_headers, kept), *insertions, packets.Continue()]


def _removals(names: list[str], kept: set[str]) -> list[FilterMessage]:
    """From the last of each name up, since Postfix numbers the rest anew and Sendmail does not."""
    return [
        packets.ChangeHeader(index, name, b"")
        for name, count in Counter(names).items()
        if name not in kept
        for index in range(count, 0, -1)
    ]
