"""The Redis server: its address, never shown with its password, and a connection that outlasts outages."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from textcomb_workers.errors import BrokerError

CONNECT_SECONDS = 5
REPLY_SECONDS = 15
OUTAGE_ERRORS = (redis.ConnectionError, redis.TimeoutError)

_VERIFY = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
_TLS_OPTIONS = {*_VERIFY, "ssl_ca_certs", "ssl_certfile", "ssl_keyfile"}

Reply = TypeVar("Reply")

log = logging.getLogger(__name__)


class RedisFull(BrokerError):
    """Redis refused a write for want of memory."""


def checked_url(url: str | None) -> str:
    """The URL as both kombu and redis-py must be given it: kombu verifies no certificate unless told to."""
    if not url:
        raise BrokerError("No broker was given. Use --broker redis://HOST:6379/0, or set TEXTCOMB_BROKER.")
    malformed = BrokerError(
        "The broker must be a URL such as redis://:PASSWORD@HOST:6379/0, or rediss://... for TLS. "
        "In a password, write / ? # ; as %2F %3F %23 %3B."
    )
    try:
        parts = urlsplit(url.strip())
        port, database = parts.port or 6379, int(parts.path.strip("/") or 0)
    except ValueError:
        raise malformed from None  # the cause would quote a piece of the password
    if parts.scheme not in ("redis", "rediss") or not parts.hostname or parts.fragment or ";" in url:
        raise malformed
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    if options.keys() - (_TLS_OPTIONS if parts.scheme == "rediss" else set()):
        raise BrokerError(
            f"Only a rediss:// broker takes options, and only these: {', '.join(sorted(_TLS_OPTIONS))}. "
            "In a password, write ? as %3F."
        )
    if "ssl_cert_reqs" in options:  # Celery's manual spells it CERT_REQUIRED, which redis-py refuses
        options["ssl_cert_reqs"] = options["ssl_cert_reqs"].lower().removeprefix("cert_")
    query = "?" + urlencode(_VERIFY | options) if parts.scheme == "rediss" else ""
    location = parts.netloc if parts.port else f"{parts.netloc.removesuffix(':')}:{port}"
    return f"{parts.scheme}://{location}/{database}{query}"


class Broker:
    """Makes calls to Redis, and repeats them through an outage of up to `outage_seconds` seconds."""

    def __init__(self, url: str | None, outage_seconds: float = 0) -> None:
        self.url = checked_url(url)
        parts = urlsplit(self.url)
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self.outage_seconds = outage_seconds
        self.redis: Any = redis.Redis.from_url(
            self.url,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            socket_connect_timeout=CONNECT_SECONDS,
            socket_timeout=REPLY_SECONDS,
            socket_read_size=1 << 18,
        )

    @classmethod
    def connect(cls, url: str | None, outage_seconds: float = 0) -> "Broker":
        """Waits out outages only after Redis's first answer, so a wrong address is reported at once."""
        broker = cls(url)
        broker.call(broker.redis.ping)
        broker.outage_seconds = outage_seconds
        return broker

    def call(self, command: Callable[..., Reply], *arguments: Any) -> Reply:
        """The command must be safe to repeat: an outage may swallow the reply to one that was carried out."""
        began, warned = time.monotonic(), False
        while True:
            try:
                return command(*arguments)
            except redis.AuthenticationError:
                raise BrokerError(
                    f"Redis at {self.address} wants a password, or refused the one given. "
                    "Put it in the URL: redis://:PASSWORD@HOST:6379/0."
                ) from None
            except OUTAGE_ERRORS as error:
                if time.monotonic() - began >= self.outage_seconds:
                    raise self._unreachable(error) from None
                if not warned:
                    log.warning("Redis at %s does not answer. Waiting for it.", self.address)
                warned = True
                time.sleep(0.2)
            except redis.OutOfMemoryError:
                raise RedisFull(
                    f"Redis at {self.address} is full. Raise its maxmemory, "
                    "or make room with `textcomb jobs` and `textcomb delete JOB`."
                ) from None
            except redis.RedisError as error:
                reason = str(error).rpartition("caused error: ")[2]  # a pipeline quotes its data before this
                raise BrokerError(f"Redis at {self.address} refused a command: {reason}") from None

    def close(self) -> None:
        self.redis.close()

    def _unreachable(self, error: Exception) -> BrokerError:
        remedy = (
            "If a private authority signed its certificate, add ?ssl_ca_certs=FILE to the URL."
            if "CERTIFICATE_VERIFY_FAILED" in str(error)
            else "Check that Redis is running there, and that --broker has the right host, port and scheme."
        )
        return BrokerError(f"Cannot reach Redis at {self.address} ({str(error).rstrip('.')}). {remedy}")
