"""Score the pieces of one file: which of its functions a task is likely to be about."""

from __future__ import annotations

import math
from collections.abc import Sequence
from heapq import nlargest

from uptake.context.chunks import CODE
from uptake.context.select.features import PieceMatch
from uptake.context.select.ranking import FULL, Ranked
from uptake.context.select.task import Task
from uptake.store.workspace_index import PieceRow

# Feature -> its weight, on the scale of a file's evidence. `benchmarks/select_history.py` fits them.
PIECE_WEIGHTS = {"words": 2.8, "name": 1.0, "defines": 1.0, "spelled": 0.8, "symbol": 2.2, "size": 3.5}
_LARGE_PIECE = 400  # terms
_CLEAR_LEAD = 2.0  # points, over the next file of code
_BRIEF = 12  # telling words; a longer task tends to be about more than the function that it names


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
            "spelled": float(task.spells(piece.name)),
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


def is_named(each: Ranked, piece: PieceRow, task: Task) -> bool:
    """A method is named by its class too, and each part of a long function by the function."""
    is_within = any(task.names.get(part, 0) >= 1 for part in piece.name.split("."))
    return is_within or piece.start in each.names or task.spells(piece.name)


def has_clear_winner(ranked: Sequence[Ranked], task: Task) -> bool:
    """Whether a brief task names the best function of a file that is well ahead of all other code."""
    code = nlargest(2, (each for each in ranked if each.file.kind == CODE), key=lambda each: each.score)
    if not code or len(task.words) > _BRIEF:
        return False
    best, *others = code
    if others and best.score - others[0].score < _CLEAR_LEAD / FULL:
        return False
    evidence = piece_evidence(best, task)
    pieces = (match.piece for match in best.matches if not match.piece.boilerplate)
    winner = max(pieces, key=lambda piece: evidence[piece.start], default=None)
    return winner is not None and (winner.start in best.names or task.spells(winner.name))
