"""The Redis server: its address, never shown with its password, and a connection that outlasts outages."""

import logging
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from textcomb_workers.cluster.keys import PREFIX
from textcomb_workers.errors import BrokerError

CONNECT_SECONDS = 5
REPLY_SECONDS = 15
RETRY_SECONDS = 0.2
# The least that a Redis user needs. Channels are only for Flower, and INFO for the checks at submission.
ACL = f"~{PREFIX}* &* +@all -@dangerous +info"

# Replies of a Redis that is up but cannot serve for now, by a piece of their text.
_NOT_SERVING = {
    "read only replica": "it is a read-only replica. After a failover, use the new primary's address",
    "force unblock": "it has just become a replica",
    "Link with MASTER": "it is a replica without a primary",
    "Not enough good replicas": "it has too few replicas to take a write",
    "MISCONF": "it cannot write to its disk, which may be full",
    "busy running a script": "a script is holding it up",
}

_ESCAPES = "In a password, write % / ? # ; as %25 %2F %3F %23 %3B."
_VERIFY = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
_TLS_OPTIONS = {*_VERIFY, "ssl_ca_certs", "ssl_certfile", "ssl_keyfile"}

Reply = TypeVar("Reply")

log = logging.getLogger(__name__)


class Outage(BrokerError):
    """Redis is away, or cannot serve for now."""


class Refused(BrokerError):
    """Redis does not know a command, or does not let this user run it."""


class RedisFull(BrokerError):
    """Redis refused a write for want of memory."""


def checked_url(url: str | None) -> str:
    """The URL as both kombu and redis-py must be given it: kombu verifies no certificate unless told to."""
    if not url:
        raise BrokerError("No broker was given. Use --broker redis://HOST:6379/0, or set TEXTCOMB_BROKER.")
    malformed = BrokerError(
        "The broker must be a URL such as redis://:PASSWORD@HOST:6379/0, or rediss://... for TLS. " + _ESCAPES
    )
    # Before the last @, a bracket or a % that starts no escape can only be a part of the password.
    url = re.sub(r"([][]|%(?![0-9A-Fa-f]{2}))(?=.*@)", lambda match: quote(match[0]), url.strip())
    try:
        parts = urlsplit(url)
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
        hello = broker.ask("HELLO", 2) or []
        mode = dict(zip(hello[::2], hello[1::2], strict=True)).get(b"mode", b"standalone").decode()
        if mode != "standalone":
            raise BrokerError(
                f"Redis at {broker.address} runs in {mode} mode, which textcomb does not support. "
                "Give the address of a primary that has cluster mode off."
            )
        broker.outage_seconds = outage_seconds
        return broker

    def call(self, command: Callable[..., Reply], *arguments: Any) -> Reply:
        """The command must be safe to repeat: an outage may swallow the reply to one that was carried out."""
        began, warned = time.monotonic(), False
        while True:
            try:
                return command(*arguments)
            except redis.RedisError as error:
                explained = self._explained(error)
            if not isinstance(explained, Outage):
                raise explained
            self.redis.connection_pool.disconnect(inuse_connections=False)  # the name may lead elsewhere now
            if time.monotonic() - began >= self.outage_seconds:
                raise explained
            if not warned:
                log.warning("Waiting for Redis. %s", explained)
            warned = True
            time.sleep(RETRY_SECONDS)

    def ask(self, *words: Any) -> Any:
        """The reply to a command that a hosted Redis may lack or forbid; else None."""
        try:
            return self.call(self.redis.execute_command, *words)
        except Refused:
            return None

    def channel_problem(self) -> str | None:
        """Why Celery's events and remote control cannot work, if they cannot."""

        def subscribe() -> None:
            with self.redis.pubsub() as channels:
                channels.psubscribe(f"{PREFIX}{urlsplit(self.url).path}.celery.pidbox")
                channels.get_message(timeout=REPLY_SECONDS)

        try:
            self.call(subscribe)
        except Refused:
            return f"Redis at {self.address} lets this user use no channels. Its ACL needs `&* +@pubsub`."
        return None

    def close(self) -> None:
        self.redis.close()

    def _explained(self, error: redis.RedisError) -> BrokerError:
        here = f"Redis at {self.address}"
        reason = str(error).rpartition("caused error: ")[2]  # a pipeline quotes its data before this
        reason = re.split(r" script: \w{40}", reason)[0].rstrip(".")  # and a script its hash and line after
        if isinstance(error, redis.AuthenticationError):
            return BrokerError(
                f"{here} wants a password, or refused the one given. "
                f"Put it in the URL: redis://:PASSWORD@HOST:6379/0. {_ESCAPES}"
            )
        if isinstance(error, redis.OutOfMemoryError):
            return RedisFull(
                f"{here} is full. Raise its maxmemory, "
                "or make room with `textcomb jobs` and `textcomb delete JOB`."
            )
        if isinstance(error, redis.ConnectionError | redis.TimeoutError):
            remedy = (
                "If a private authority signed its certificate, add ?ssl_ca_certs=FILE to the URL."
                if "CERTIFICATE_VERIFY_FAILED" in reason
                else "Check that Redis runs there, and that --broker has the right host, port and scheme."
            )
            return Outage(f"Cannot reach {here} ({reason}). {remedy}")
        for sign, cause in _NOT_SERVING.items():
            if sign in reason:
                return Outage(f"{here} takes no work: {cause}.")
        rights = f" Its user needs the ACL `{ACL}`." if re.search("permission|The user |ACL", reason) else ""
        return Refused(f"{here} refused a command: {reason}.{rights}")
