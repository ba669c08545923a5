"""Compressed mail, bounded once unpacked."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from backports import zstd

from spamodds.errors import InputError, TooLargeError
from spamodds.service import INLINE_BYTES, Service

Packing = Literal["zlib", "zstd"]

# A few bytes can unpack to the whole size limit, so large ones take turns.
_LARGE = asyncio.Lock()


@asynccontextmanager
async def unpacked(service: Service, body: bytes, packing: Packing) -> AsyncIterator[bytes]:
    limit = service.settings.max_body_bytes
    if len(body) <= INLINE_BYTES and (raw := _unpack(body, packing, min(limit, INLINE_BYTES))) is not None:
        yield raw
        return
    async with _LARGE:
        if (raw := await service.run(max(limit, len(body)), _unpack, body, packing, limit)) is None:
            raise TooLargeError(f"the mail unpacks to over {limit:,} bytes; raise --max-body-bytes")
        yield raw


def _unpack(body: bytes, packing: Packing, limit: int) -> bytes | None:
    """None if it holds more than `limit` bytes."""
    stream = zlib.decompressobj() if packing == "zlib" else zstd.ZstdDecompressor()
    try:
        raw = stream.decompress(body, limit + 1)
    except (zlib.error, zstd.ZstdError):
        raise InputError(f"the body is not {packing} data; compress it with no dictionary") from None
    if len(raw) > limit:
        return None
    if not stream.eof or stream.unused_data:
        raise InputError(f"the body is not one whole {packing} stream; send all of it, and nothing after it")
    return raw
