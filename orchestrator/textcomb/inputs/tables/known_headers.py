"""The headers of survey tools, which take several rows, and of Web of Science, which are only tags."""

import re

from textcomb.inputs.columns.names import fold

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
_QUALTRICS_NAMES = {"startdate", "enddate", "recordeddate", "responseid", "responseset", "ipaddress"}
_QUALTRICS_CODE = re.compile(r"Q(?:ID)?\d\S*")
_LEGACY_CODE = re.compile(r"V\d+")  # of a column whose name is in the second row
_SURVEYMONKEY_IDS = ("respondent_id", "respondentid")
_SURVEYMONKEY_FILLERS = ("", "Response", "Open-Ended Response")


def known_header(rows: list[list[str]], wanted: set[str]) -> tuple[list[str], int] | None:
    """The columns' names and the header's number of rows, if `rows` start with one of these headers.

    A Qualtrics column goes by its code, or by its question if that is among the `wanted` folded names.
    """
    first, second, third = ([cell.strip() for cell in row] for row in [*rows, [], [], []][:3])
    if len({"PT", "AU", "TI", "SO", "AB", "PY", "UT"}.intersection(first)) > 2 and "TI" in first:
        return first, 1
    if _has_import_ids(second):
        return first, 2
    width = max(len(first), len(second))
    columns = list(zip(*((row + [""] * width)[:width] for row in (first, second, third)), strict=True))
    if sum(map(bool, first)) and _is_surveymonkey(columns):
        names, question = [], ""
        for heading, option, _ in columns:  # a question stands above the first of its options only
            question = heading or question
            names.append(heading if option in _SURVEYMONKEY_FILLERS else f"{question} - {option}")
        return names, 2
    if _has_import_ids(third) or _is_qualtrics(columns):
        names = [_qualtrics_name(code, question, wanted) for code, question, _ in columns]
        return names, 2 + _has_import_ids(third)
    return None


def _qualtrics_name(code: str, question: str, wanted: set[str]) -> str:
    is_asked_for = fold(question) in wanted and fold(code) not in wanted
    return question if is_asked_for or _LEGACY_CODE.fullmatch(code) else code


def _has_import_ids(row: list[str]) -> bool:
    return any(map(_IMPORT_ID.match, row))


def _is_surveymonkey(columns: list[tuple[str, ...]]) -> bool:
    """The second row has options under the questions, and nothing under the respondent's own details."""
    options = [option for _, option, _ in columns]
    if options[0] == "Open-Ended Response":  # the details have been deleted
        return options.count(options[0]) > [answer for *_, answer in columns].count(options[0])
    under_details = [option for heading, option, _ in columns if fold(heading).endswith(("_id", "_date"))]
    if options[0] or any(under_details):
        return False
    heading, _, identity = columns[0]
    # The options after a question's first have no heading.
    spans = any(option and not heading for heading, option, _ in columns)
    labelled = "Response" in options or (spans and fold(heading) in _SURVEYMONKEY_IDS)
    return "Open-Ended Response" in options or (labelled and identity.isdecimal())


def _is_qualtrics(columns: list[tuple[str, ...]]) -> bool:
    """The second row repeats the names of Qualtrics' own columns, or has questions under its codes."""
    own = [
        (code, label)
        for code, label, _ in columns
        if code.lower() in _QUALTRICS_NAMES or _LEGACY_CODE.fullmatch(code)
    ]
    if any(label.lower().replace(" ", "") in _QUALTRICS_NAMES for _, label in own):
        return True
    dated = any(re.search(r"\d", value) for code, _, value in columns if code.lower() in _QUALTRICS_NAMES)
    labels = {label for _, label in own}  # in another language, they still hold no date or id
    if len(labels) > 1 and not any(re.search(r"\d|^R_|^$", label) for label in labels):
        return dated
    questions = [label for code, label, _ in columns if _QUALTRICS_CODE.fullmatch(code)]
    asked = sum("?" in label for label in questions)
    has_data = any(not re.search(r"[^\W\d]", label) for code, label, _ in columns if code)
    return asked > 1 and asked * 2 >= len(questions) and not has_data
