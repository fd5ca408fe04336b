"""The desk's pages of the pairs that ``grader similar`` found. They only read."""

from flask import Blueprint

from grader.review.context import page, the_desk
from grader.review.desk import Outdated
from grader.review.side_by_side import MOST_PARTS, PairSide
from grader.similarity.pairs import CAUTION
from grader.similarity.saved_pairs import pair_key, read_pair, read_ranking, work_stamp

routes = Blueprint("similar", __name__)

_MOST_ROWS = 300


@routes.get("/similar")
def show_pairs() -> str:
    desk = the_desk()
    with desk.reading():
        saved = read_ranking(desk.records)
        return page(
            "similar.html",
            ranking=saved and saved.ranking,
            is_stale=saved and saved.work != work_stamp(desk.records),
            most=_MOST_ROWS,
            key_of=pair_key,
            caution=CAUTION,
        )


@routes.get("/similar/<key>")
def show_pair(key: str) -> str:
    desk = the_desk()
    with desk.reading():
        saved = read_ranking(desk.records)
        keys = [pair_key(pair) for pair in saved.ranking.pairs] if saved else []
        if saved is None or key not in keys:
            raise Outdated("This pair is not in the latest comparison.")
        pair, at = read_pair(desk.records, key), keys.index(key)
        return page(
            "pair.html",
            pair=pair,
            sides=[
                PairSide(pair.a, [part.a for part in pair.parts], "a"),
                PairSide(pair.b, [part.b for part in pair.parts], "b"),
            ],
            shown=min(len(pair.parts), MOST_PARTS),
            rank=at + 1,
            keys=keys,
            is_stale=saved.work != work_stamp(desk.records),
            caution=CAUTION,
        )
