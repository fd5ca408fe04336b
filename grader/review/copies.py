"""Grading a copy of a student's work in the sandbox: another version of it, or one that a marker edited."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from difflib import unified_diff

from grader.batch.grading_worker import GradingWorker
from grader.batch.job import GradingJob, WorkerSetup
from grader.batch.worker_pool import WorkerPool
from grader.cache import code_digest
from grader.errors import UsageError
from grader.intake.files import unpack
from grader.intake.names import listed, quoted
from grader.model.result import Location, Repair
from grader.model.submission import Outline, Source, Submission
from grader.results.adjustments import AdjustmentInputs
from grader.results.decisions import SLIPS
from grader.results.fingerprint import work_digest
from grader.results.ledger import GradedWork
from grader.results.records import ClassRecords, submission_in
from grader.sandbox.confinement import Confinement
from grader.sites.downloads.merge_uploads import Upload

_MOST_DIFF_LINES = 400
# Comparing can take time that grows with the square of the lines.
_MOST_COMPARED = 2000


def grade_copy(records: ClassRecords, graded: GradedWork, copy: Upload) -> str:
    """Keep the copy and its result beside the original, and return its key in the store."""
    run, key = records.run, work_digest(copy)
    if not records.store.needs_grading(graded.owner, graded.grading, key):
        return records.store.keep_work(copy)
    plan = records.store.plan(graded.grading) if run.code == code_digest() else None
    if plan is None:
        raise UsageError("Another version of the grader wrote this folder. Run the batch again first.")
    worker = GradingWorker(WorkerSetup(plan, Confinement(run.confinement), records.private_paths))
    with closing(WorkerPool(worker)) as pool:
        output = pool.do(GradingJob(AdjustmentInputs(graded.student), graded.page, copy))
    if output.gist.score is None:
        raise UsageError(" ".join(output.gist.notes))
    records.store.keep_work(copy)
    records.store.keep_result(graded.owner, graded.grading, key, output.packed)
    return key


def saved_copies(terms: AdjustmentInputs) -> list[str]:
    """The keys of the graded version's edited copies that staff gave points for, oldest first."""
    keys: list[str] = []
    for each in terms.decisions:
        if each.basis and each.basis.work in terms.works:
            if each.kind == "version":
                keys = []
            elif each.copy:
                keys.append(each.copy)
    return keys


def has_slips_mended(terms: AdjustmentInputs) -> bool:
    return any(each.subject == SLIPS for each in terms.decisions)


def corrected(records: ClassRecords, graded: GradedWork) -> Upload:
    """The work as staff left it: their last saved copy, with the repairs if they accepted those."""
    terms, outline = records.terms(graded), records.run.outline
    key = [records.work_in_force(graded), *saved_copies(terms)][-1]
    upload = records.store.work(key) or records.upload(graded)
    if has_slips_mended(terms) and (result := records.store.result(graded.owner, graded.grading, key)):
        return with_edits(upload, outline, editable(upload, outline, result.slips))
    return upload


def with_versions(upload: Upload, outline: Outline | None, choices: Sequence[str]) -> Upload:
    """``choices`` has the latest first. An earlier one still holds if it was between other files."""
    for number, chosen in enumerate(choices):
        submission = submission_in(upload, outline)
        if submission and any(chosen in rivals for rivals in submission.rivals):
            upload = _with_version(upload, submission, outline, chosen)
        elif number == 0:
            raise ValueError("That is not one of this work's versions.")
    return upload


def _with_version(upload: Upload, submission: Submission, outline: Outline | None, chosen: str) -> Upload:
    """Without the rivals of the chosen file, or of the other files in its folder."""
    dropped: set[str] = set()
    for rivals in submission.rivals:
        beside = {origin for origin in rivals if origin.rpartition("/")[0] == chosen.rpartition("/")[0]}
        if kept := {chosen} if chosen in rivals else beside:
            dropped |= set(rivals) - kept
    # The download's own doubt about these files is answered too.
    names = {quoted(path.partition("/")[0] + "/") for path in dropped if "/" in path}
    names |= {quoted(path.partition("/")[0]) for path in dropped}
    copy = replace(
        upload,
        files={path: data for path, data in unpack(upload.files).items() if path not in dropped},
        notes=(f"Course staff chose to grade {quoted(chosen)}.", *upload.notes),
        doubts=tuple(doubt for doubt in upload.doubts if not any(name in doubt for name in names)),
    )
    left = submission_in(copy, outline)
    if lost := [name for name in submission.homes if not left or name not in left.homes]:
        raise ValueError(f"The other version also holds the only {listed(lost)}. Edit a copy instead.")
    return copy


def editable(upload: Upload, outline: Outline | None, repairs: Sequence[Repair] = ()) -> dict[str, str]:
    """The code by file name, with a notebook as a script. Work with no code starts from the skeleton."""
    submission = submission_in(upload, outline)
    if submission is None:
        return dict(outline.skeleton) if outline else {}
    return {_script_name(each): _repaired(each, repairs) for each in submission.sources if each.text.strip()}


def lines_at(upload: Upload, outline: Outline | None, places: Sequence[Location]) -> dict[str, list[int]]:
    """For each editable file, the numbers of these lines in it."""
    submission = submission_in(upload, outline)
    sources = submission.sources if submission else ()
    return {_script_name(each): sorted(set(filter(None, map(each.line_at, places)))) for each in sources}


def with_edits(upload: Upload, outline: Outline | None, texts: Mapping[str, str]) -> Upload:
    """Files that were not edited stay exactly as they were handed in."""
    submission = submission_in(upload, outline)
    if submission is None:
        return Upload({name: text.encode() for name, text in texts.items()})
    files = dict(unpack(upload.files))
    names = {source: _script_name(source) for source in submission.sources if _script_name(source) in texts}
    edited = {source.origin for source, name in names.items() if texts[name] != source.text}
    for origin in edited:
        del files[origin]
    files |= {name: texts[name].encode() for source, name in names.items() if source.origin in edited}
    return Upload(files)


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The lines of a diff, each with its style."""
    styles = {"-": "bad", "+": "good", "@": "faint"}
    for name, text in after.items():
        old, new = (each.split("\n")[:_MOST_COMPARED] for each in (before.get(name, ""), text))
        lines = list(unified_diff(old, new, n=2, lineterm=""))[2:]
        if lines:
            yield name, "faint"
        yield from ((line, styles.get(line[0], "")) for line in lines[:_MOST_DIFF_LINES])


def version_differences(submission: Submission) -> Iterator[tuple[str, str]]:
    """From each file that was graded to each other version of it."""
    texts = {source.origin: source.text for source in submission.sources}
    for graded, other in dict.fromkeys((first, each) for first, *rest in submission.rivals for each in rest):
        if graded in texts and other in texts:
            title = f"- {graded}  + {other}"
            yield from differences({title: texts[graded]}, {title: texts[other]})


def _repaired(source: Source, repairs: Sequence[Repair]) -> str:
    before, lines = source.lines, source.lines
    for edit in (edit for repair in repairs for edit in repair.edits):
        number = source.line_at(edit.location)
        if number and edit.after is not None and edit.before == before[number - 1]:
            lines[number - 1] = edit.after
    return "\n".join(lines)


def _script_name(source: Source) -> str:
    if not source.cells:
        return source.origin
    return source.origin[: source.origin.rfind("/") + 1] + source.path.rpartition("/")[2]
