"""A generated export of each kind of chat, with the same messages in each."""

import csv
import json
import random
import zipfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

WORDS = "the parcel is late again please refund my card order never came thanks where login broken".split()  # noqa: SIM905


def generated(count: int) -> list[tuple[datetime, str, str]]:
    generator, start = random.Random(0), datetime(2025, 3, 14)
    return [
        (
            start + timedelta(minutes=at),
            f"user{generator.randrange(50)}",
            " ".join(generator.choices(WORDS, k=12)),
        )
        for at in range(count)
    ]


def write(folder: Path, messages: int) -> dict[str, Path]:
    return write_messages(folder, generated(messages))


def write_messages(folder: Path, said: list[tuple[datetime, str, str]]) -> dict[str, Path]:
    telegram = [
        {"type": "message", "date": t.isoformat(), "from": who, "text": text} for t, who, text in said
    ]
    discord = [
        {"timestamp": t.isoformat(), "author": {"name": who}, "content": text} for t, who, text in said
    ]
    messenger = [
        {"sender_name": who, "timestamp_ms": int(t.replace(tzinfo=UTC).timestamp()) * 1000, "content": text}
        for t, who, text in ((t, who, text.encode().decode("latin-1")) for t, who, text in reversed(said))
    ]
    texts = {
        "IRC": ("2025-03-14.log", "".join(f"[{t:%H:%M}] <{who}> {text}\n" for t, who, text in said)),
        "WhatsApp": ("chat.txt", "".join(f"{t:%d/%m/%Y, %H:%M} - {who}: {text}\n" for t, who, text in said)),
        "Telegram": ("result.json", json.dumps({"name": "chat", "messages": telegram}, indent=1)),
        "Messenger": ("message_1.json", json.dumps({"participants": [], "messages": messenger}, indent=1)),
        "Discord JSON": (
            "discord.json",
            json.dumps({"guild": {}, "channel": {}, "messages": discord}, indent=1),
        ),
    }
    paths = {kind: folder / name for kind, (name, _) in texts.items()}
    for kind, (_, text) in texts.items():
        paths[kind].write_text(text, "utf-8")

    paths["Discord CSV"] = folder / "discord.csv"
    with paths["Discord CSV"].open("w", encoding="utf-8", newline="") as file:
        file.write("AuthorID,Author,Date,Content,Attachments,Reactions\r\n")
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
            [1, who, t.isoformat(), text, "", ""] for t, who, text in said
        )

    days = defaultdict(list)
    for time, who, text in said:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        stamp = f"{time.replace(tzinfo=UTC).timestamp():.6f}"
        days[time.date()].append({"type": "message", "ts": stamp, "user": who, "text": text})
    paths["Slack"] = folder / "slack.zip"
    with zipfile.ZipFile(paths["Slack"], "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("users.json", "[]")
        for day, entries in days.items():
            archive.writestr(f"general/{day}.json", json.dumps(entries))
    return paths
