"""A folder of independent solutions, which is read and never run."""

import ast
from dataclasses import dataclass, replace
from pathlib import Path

import click

from benchmarks.classes.naming import Files
from grader.grading.planning import load_plan
from grader.intake.find_work import find_work
from grader.model.result import Submitter
from grader.model.submission import Outline
from grader.similarity.pairs import Entrant
from grader.similarity.ranking import enter

folder_argument = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
assignment_option = click.option(
    "--assignment",
    default="tictactoe-functions",
    show_default=True,
    help="One whose skeleton is a single file.",
)
skeleton_option = click.option(
    "--skeleton",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The file that the authors started from, if it was not the assignment's own.",
)


@dataclass(frozen=True)
class Solutions:
    outline: Outline
    file: str
    texts: list[str]

    @property
    def required(self) -> list[str]:
        return [
            node.name
            for node in ast.parse(self.outline.skeleton[self.file]).body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        ]

    def entrant(self, number: int, files: Files) -> Entrant:
        work = find_work({name: text.encode() for name, text in files.items()}, self.outline)
        return enter(Submitter(f"{number:05}", ""), work)


def read_solutions(folder: Path, assignment: str, skeleton: Path | None, fewest: int) -> Solutions:
    outline = load_plan(assignment).outline
    if len(outline.skeleton) != 1:
        raise click.ClickException(f"{assignment} has {len(outline.skeleton)} files to fill in, and not one.")
    (file,) = outline.skeleton
    if skeleton:
        outline = replace(outline, skeleton={file: skeleton.read_text(encoding="utf-8-sig")})
    texts = []
    for path in sorted(folder.rglob("*.py")):
        try:
            ast.parse(text := path.read_text(encoding="utf-8-sig"))
        except (SyntaxError, ValueError) as error:
            click.echo(f"Left out {path}, which the disguises cannot parse: {error}", err=True)
        else:
            texts.append(text)
    if len(texts) < fewest:
        raise click.ClickException(
            f"{folder} holds {len(texts)} solutions as .py files, and {fewest} are needed."
        )
    return Solutions(outline, file, texts)
