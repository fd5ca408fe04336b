"""Gradescope's export: a folder a submission, and ``submission_metadata.yml`` to say whose each is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from grader.errors import UsageError
from grader.intake.encoding import decode_text
from grader.intake.names import listed, quoted
from grader.model.result import Submitter
from grader.model.submission import Outline
from grader.model.text import one_line
from grader.model.times import read_time
from grader.sites.downloads.items import Item, read_item
from grader.sites.downloads.student_uploads import SiteMatch, UploadedItem
from grader.sites.site import Site

_METADATA = "submission_metadata.yml"
_MAX_METADATA = 1 << 30
_BULKY = (":results", ":history")


def read_download(items: Sequence[Item], outline: Outline) -> SiteMatch:
    by_name = {item.name: item for item in items}
    if _METADATA not in by_name:
        return SiteMatch(())
    records = _load(decode_text(read_item(by_name[_METADATA], _MAX_METADATA)))
    submitters = {folder: _submitters(record) for folder, record in records.items()}
    holders = defaultdict(set)
    for people in submitters.values():
        for person in people:
            holders[person.id].add(person.email or person.name)

    pieces, lost = [], []
    for folder, found in submitters.items():
        # Students type their own ids, so one may be missing, or shared with somebody else.
        people = [
            person
            if person.id and len(holders[person.id]) == 1
            else replace(person, id=person.email or folder)
            for person in found
        ] or [Submitter(folder, folder)]
        when = _moment(records[folder].get(":created_at"))
        student = replace(people[0], name=people[0].name or people[0].id, submitted=when)
        if people[1:]:
            name = listed(person.name or person.id for person in people)
            student = Submitter(student.id, name, submitted=when, members=tuple(people))
        if item := by_name.get(folder):
            pieces.append(UploadedItem(student, item, "" if item.is_folder else item.name, _sort_key(when)))
        else:
            lost.append(
                f"The export lists {quoted(folder)} for {one_line(student.name, 80)}, but does not hold it."
            )
    return SiteMatch(pieces, [by_name[_METADATA]], lost)


def _submitters(record: dict[str, Any]) -> list[Submitter]:
    people = record.get(":submitters")
    return [
        Submitter(
            _text(person.get(":sid")), _text(person.get(":name")), email=_text(person.get(":email")) or None
        )
        for person in (people if isinstance(people, list) else ())
        if isinstance(person, dict)
    ]


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def _moment(value: object) -> str | None:
    """A YAML timestamp, which Rails may wrap in a table with the zone."""
    moment = read_time(_text(value.get("utc") if isinstance(value, dict) else value))
    return moment.isoformat(timespec="seconds") if moment else None


def _sort_key(when: str | None) -> str:
    """In UTC, since 01:10 can come after 01:50 on the night when the clocks go back."""
    if when and (moment := datetime.fromisoformat(when)).tzinfo:
        return moment.astimezone(timezone.utc).isoformat()
    return when or ""


def _load(text: str) -> dict[str, dict[str, Any]]:
    """Built from the parser's events: every scalar stays text (the id 0123 is not octal), Ruby's tags do no
    harm, and the autograder output in a large export is never held."""
    import yaml

    events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    anchors: dict[str, Any] = {}

    def build(event: Any) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor or "")
        if isinstance(event, yaml.ScalarEvent):
            value: Any = event.value
        else:
            value = []
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                value.append(build(inner))
            if isinstance(event, yaml.MappingStartEvent):
                pairs = zip(value[::2], value[1::2], strict=True)
                value = {key: item for key, item in pairs if isinstance(key, str) and key not in _BULKY}
        if event.anchor:
            anchors[event.anchor] = value
        return value

    try:
        data = next((build(event) for event in events if isinstance(event, yaml.NodeEvent)), None)
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{_METADATA} is damaged: {' '.join(str(error).split())}") from None
    if not isinstance(data, dict):
        raise UsageError(f"{_METADATA} lists no submissions. Export them again.")
    return {folder: record if isinstance(record, dict) else {} for folder, record in data.items()}


SITE = Site(
    title="Gradescope", read_download=read_download, why_left_out=f"{_METADATA} does not say whose it is"
)
