"""From the files that were handed in to the work to grade."""

from grader.errors import NotGradable
from grader.intake.encoding import decode_text
from grader.intake.files import unpack
from grader.intake.scan import How, scan
from grader.model.submission import Files, Outline, Source, Submission


def find_work(files: Files, outline: Outline) -> Submission:
    sources = tuple(
        Source(name, decode_text(data), path)
        for path, data in unpack(files).items()
        if (name := path.rpartition("/")[2]).endswith(".py") and name not in outline.given
    )
    if not sources:
        raise NotGradable("The submission holds no Python file.")
    homes = {}
    for wanted in outline.wanted:
        for source in sorted(sources, key=lambda source: source.path == wanted.file):
            bindings = scan(source.text).bindings
            for name in (wanted.name, *wanted.spellings):
                if any(binding.how is not How.IMPORTED for binding in bindings.get(name, ())):
                    homes[wanted.name] = source.module
    return Submission(sources, homes)
