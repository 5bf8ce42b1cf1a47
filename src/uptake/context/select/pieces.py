"""Score the pieces of one file: which of its functions a task is likely to be about."""

from __future__ import annotations

import math

from uptake.context.chunks import CODE
from uptake.context.select.features import PieceMatch
from uptake.context.select.ranking import Ranked
from uptake.context.select.task import Task

# Feature -> its weight, on the scale of a file's evidence. `benchmarks/select_history.py` fits them.
PIECE_WEIGHTS = {"words": 2.8, "name": 1.0, "defines": 1.0, "spelled": 0.8, "symbol": 2.2, "size": 3.5}
_LARGE_PIECE = 400  # terms


def piece_features(each: Ranked, task: Task) -> list[tuple[PieceMatch, dict[str, float]]]:
    """In the file's order. Matches are shares of the file's best."""
    wanted = [match for match in each.matches if not match.piece.boilerplate]
    best = max((match.score for match in wanted), default=0) or 1
    best_name = max((match.name_score for match in wanted), default=0) or 1
    found = []
    for match in each.matches:
        piece = match.piece
        features = {
            "words": match.score / best,
            "name": match.name_score / best_name,
            "defines": float(piece.start in each.names),
            "spelled": float(piece.name.rpartition(".")[2].replace("_", "").lower() in task.spelled),
        }
        if each.file.kind == CODE:  # more work is done in a long function than BM25 allows for
            features["symbol"] = float(bool(piece.name))
            features["size"] = math.log1p(piece.terms.count(" ") + 1) / math.log1p(_LARGE_PIECE)
        found.append((match, features))
    return found


def piece_evidence(each: Ranked, task: Task) -> dict[int, float]:
    """By first line. A piece with one point more than another is about e times as likely."""
    return {
        match.piece.start: sum(PIECE_WEIGHTS[name] * value for name, value in features.items())
        for match, features in piece_features(each, task)
    }
