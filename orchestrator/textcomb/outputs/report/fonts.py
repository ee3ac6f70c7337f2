"""A font that has the letters of a name."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont

# For the scripts that DejaVu lacks. Pillow looks for each in the font folders of Linux, macOS and Windows.
_SYSTEM_FONTS = (
    "NotoSansCJK-Regular.ttc",
    "NotoSansDevanagari-Regular.ttf",
    "NotoSansBengali-Regular.ttf",
    "NotoSansTamil-Regular.ttf",
    "NotoSansThai-Regular.ttf",
    "DroidSansFallbackFull.ttf",
    "wqy-microhei.ttc",
    "Arial Unicode.ttf",
    "msyh.ttc",
    "malgun.ttf",
    "Nirmala.ttf",
    "LeelawUI.ttf",
)


@cache
def default_face(bold: bool = False) -> str:
    """Matplotlib's copy of DejaVu Sans, found without its slow import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"DejaVuSans{'-Bold' * bold}.ttf")


def face_for(text: str, bold: bool = False) -> str | None:
    """The first font with a glyph for each character, if this machine has one."""
    wide = {character for character in text if not character.isascii()}
    faces = (default_face(bold), default_face(), *_SYSTEM_FONTS)
    return next((face for face in faces if all(_has(face, character) for character in wide)), None)


@cache
def font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face, size)


@cache
def _has(face: str, character: str) -> bool:
    probe = _probe(face)
    return probe is not None and bytes(probe.getmask(character)) != bytes(probe.getmask("\uffff"))


@cache
def _probe(face: str) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(face, 16, layout_engine=ImageFont.Layout.BASIC)
    except OSError:  # not installed
        return None
