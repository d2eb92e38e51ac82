"""Pair those who handed in with the rows of the roster, without ever guessing between two."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import regex

from subword._course.grading import worksheet
from subword._course.grading.intake.layouts import Owner, stem
from subword._course.grading.results import Listed
from subword._course.grading.sheets import heading_key

_LONG_ID = 5  # Digits. A shorter number may be in a name, or be another system's ID, by chance.
# Unicode does not take these apart into a letter and an accent.
_PLAIN = str.maketrans({"æ": "ae", "œ": "oe", **dict(zip("øłđðħı", "olddhi", strict=True))})


@dataclass
class Matches:
    """Rows are given by their position in the roster."""

    certain: dict[Owner, int] = field(default_factory=dict)
    ambiguous: dict[Owner, list[int]] = field(default_factory=dict)
    groups: dict[Owner, str] = field(default_factory=dict)

    def whose(self, owner: Owner) -> int | str | None:
        """The row, or else the group."""
        return self.certain.get(owner, self.groups.get(owner))


def match_roster(owners: Collection[Owner], roster: Sequence[Listed], wanted: str) -> Matches:
    """Try the strictest comparison first, so that a loose likeness never takes an exact match."""
    matches = Matches(groups=_groups(owners, roster))
    owners = [owner for owner in owners if roster and owner not in matches.groups]
    _record(matches, {owner: _by_system_id(owner, roster) for owner in owners})
    # Canvas's own list has everyone's ID, so a student who has only the name is someone else.
    named = [o for o in owners if not o.system == roster[0].system == "Canvas"]
    comparisons: list[tuple[Callable[[str], set[str]], Callable[[str], set[str]]]] = [
        (lambda cell: {cell}, lambda name: {name}),
        (
            lambda cell: {_normalized(cell), _normalized(cell.partition("@")[0])},
            lambda name: {_normalized(name)},
        ),
        (_name_orders, lambda name: _name_variants(name, wanted)),
    ]
    for of_cell, of_name in comparisons:
        rows: dict[str, set[int]] = defaultdict(set)
        for index, student in enumerate(roster):
            for cell in (student.name, *student.ids.values()):
                for key in of_cell(cell) - {""}:
                    rows[key].add(index)
        _record(matches, {o: {i for key in of_name(o.name) for i in rows[key]} for o in named})
    return matches


def letters(text: str) -> str:
    """What is left of a name when case, accents and punctuation have gone.

    >>> letters("Étudiant, Á."), letters("Ø Ł Yılı")
    ('etudianta', 'olyili')
    """
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return regex.sub(r"[\W_\u0300-\u036f]", "", decomposed).translate(_PLAIN)


def _record(matches: Matches, fits: dict[Owner, set[int]]) -> None:
    fits = {
        owner: rows
        for owner, rows in fits.items()
        if rows and owner not in matches.certain and owner not in matches.ambiguous
    }
    claims = [*matches.certain.values(), *(row for rows in fits.values() for row in rows)]
    for owner, rows in fits.items():
        if len(rows) == 1 and claims.count(min(rows)) == 1:
            matches.certain[owner] = min(rows)
        else:
            matches.ambiguous[owner] = sorted(rows)


def is_named_for(owner: Owner, student: Listed) -> bool:
    """Whether the course system named the file for this student, and so not for a group."""
    return any(order and order in letters(owner.name) for order in _name_orders(student.name))


def _groups(owners: Collection[Owner], roster: Sequence[Listed]) -> dict[Owner, str]:
    """Find the hand-ins that bear the name of exactly one group, and of no student."""
    people = {letters(cell) for student in roster for cell in (student.name, *student.ids.values())}
    spellings: dict[str, set[str]] = defaultdict(set)
    for student in roster:
        spellings[letters(student.group)].add(student.group)
    found = {}
    for owner in owners:
        fits = spellings[letters(owner.name)] - {""}
        if owner.system == "Canvas" and (members := _by_system_id(owner, roster)):
            fits = fits & {roster[row].group for row in members}  # The ID is one member's.
        fits = fits & {owner.name} or fits
        # Canvas and Moodle never name a file for a student's number.
        if len(fits) == 1 and (
            letters(owner.name) not in people or (owner.system and owner.name.isdecimal())
        ):
            found[owner] = min(fits)
    claims = Counter(found.values())
    return {owner: group for owner, group in found.items() if claims[group] == 1}


def _by_system_id(owner: Owner, roster: Sequence[Listed]) -> set[int]:
    return {
        index
        for index, student in enumerate(roster if owner.id else [])
        for heading, cell in student.ids.items()
        if cell.endswith(owner.id) and _is_their_id(owner, student, heading_key(heading), cell)
    }


def _is_their_id(owner: Owner, student: Listed, heading: str, cell: str) -> bool:
    if owner.system == "Moodle":
        # A group's folder has the group's number, which some participant may have too.
        anonymous = letters(cell) in (letters(owner.name), letters(owner.name + owner.id))
        numbered = owner.id in (cell, worksheet.participant(cell))
        return numbered and (anonymous or is_named_for(owner, student))
    if student.system == "Canvas":
        return cell == owner.id and heading == _canvas_id_heading(student)
    return cell == owner.id and (len(cell) >= _LONG_ID or is_named_for(owner, student))


def _canvas_id_heading(student: Listed) -> str:
    return "canvasuserid" if "canvasuserid" in map(heading_key, student.ids) else "id"


def _normalized(text: str) -> str:
    """Undo case, and what a spreadsheet does to a number: 007 becomes 7, or 7.0."""
    number = re.fullmatch(r"'?0*(\d+)(?:\.0+)?", text)
    return number[1] if number else text.casefold()


def _name_orders(cell: str) -> set[str]:
    """The name with the surname at either end, however many words that has."""
    words = re.split(r"[\s,]+", cell.partition("@")[0])
    orders = {letters("".join(words[i:] + words[:i])) for i in range(min(len(words), 10))}
    return orders | {_normalized(cell)}


def _name_variants(name: str, wanted: str) -> set[str]:
    """The name, also without the assignment's, and any student number in it."""
    numbers = {_normalized(number) for number in re.findall(rf"\d{{{_LONG_ID},}}", name)}
    return {letters(name), letters(name).replace(letters(stem(wanted)), ""), *numbers}
