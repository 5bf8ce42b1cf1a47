"""What ties a lesson to a file, a folder or a symbol. Hooks import it only for type checking."""

from typing import Required, TypedDict


class Anchor(TypedDict, total=False):
    """It is stored and synced as JSON, so a key that a later version adds passes through."""

    path: Required[str]  # a folder's ends in a slash
    commit: str  # HEAD when it was cited, which tells later which files are new

    glob: str  # "1" if the path is a pattern, as in .gitignore. It is never stale

    # For a file or a folder.
    witness: str  # one file of the folder, by which a move of it is found
    fingerprint: str  # of the file or the witness, if no commit has it yet

    # For a symbol.
    symbol: str
    digest: str  # of its syntax, without layout or comments
    body_digest: str  # the same without its name
    members: str  # the digests of a class's members and of overloads, with spaces between
    constants: str  # NAME=DIGEST for each constant that it uses, with spaces between
    twins: str  # the look-alikes that were there already, one on each line
    clue: str  # its longest identifier
