"""Tells schemathesis how to send a raw mail."""

import schemathesis

schemathesis.serializer.alias("message/rfc822", "text/plain")
