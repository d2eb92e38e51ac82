"""Choose the one file to grade among all that a student handed in, and say how."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from subword._course.grading.intake.entries import STUDENT_LIMITS, list_zip
from subword._course.grading.intake.layouts import Upload, named_as_notebook, split_copy, stem
from subword._course.grading.notebook.assignment import title_of
from subword._course.grading.notebook.cells import grade_id_of, is_answer
from subword._course.grading.notebook.notebooks import parse_notebook
from subword._course.grading.notebook.record import is_untouched_release
from subword._course.grading.notebook.regions import CODE_STUB, TEXT_STUB
from subword._course.grading.results import Submission
from subword._support.errors import SubwordError

MAX_OPENED = 20
"""How many of one student's zips, and how many of their notebooks, are looked into."""


@dataclass(frozen=True)
class Wanted:
    """A notebook of the assignment."""

    name: str
    grade_ids: Collection[str] = ()
    title: str = ""


@dataclass(frozen=True)
class _Candidate:
    """What a file turned out to hold."""

    upload: Upload
    problem: str = ""
    grade_ids: frozenset[str] = frozenset()
    untouched: bool = False
    title: str = ""
    answered: int = 0


def choose(
    student: str, uploads: list[Upload], wanted: str, grade_ids: Collection[str]
) -> Submission:
    files = _files(uploads, wanted)
    if not (notebooks := _notebooks(files)):
        without = _without_notebook(student, uploads, files)
        return replace(without, upload=_canvas_name(files[0]) if files else "")
    notes: list[str] = []
    chosen = notebooks[0]
    if len(notebooks) > 1:
        chosen, notes = _best(notebooks, wanted, grade_ids)
    entry = chosen.entry
    found = Submission(student, entry.shown, late=chosen.late, upload=_canvas_name(chosen))
    found = found.telling(*notes, *_passed_over(files, notebooks))
    if entry.strays:
        found = found.noting("Its path points outside the zip. Nothing was written there.")
    if entry.problem:
        return replace(found, status=entry.status, reason=entry.problem)
    return replace(found, read=entry.read)


def choose_each(student: str, uploads: list[Upload], wanted: Sequence[Wanted]) -> Submission:
    """For an assignment of several notebooks. Say which file is work on which of them."""
    files = _files(uploads, "")
    notebooks = _notebooks(files)[: MAX_OPENED * len(wanted)]
    if not notebooks:
        return _without_notebook(student, uploads, files)
    places = [(one, _place(one, wanted)) for one in map(_inspect, notebooks)]
    parts = {
        source.name: choose(student, own, source.name, source.grade_ids)
        for source in wanted
        if (own := _work_on(source, places))
    }
    if not parts:
        reason = f"None of the assignment's notebooks is among {_list_briefly(files)}."
        return replace(
            _without_notebook(student, uploads, files), status="wrong assignment", reason=reason
        )
    whole = Submission(
        student,
        ", ".join(part.file for part in parts.values()),
        late=any(part.late for part in parts.values()),
        upload=max(part.upload for part in parts.values()),
        parts=parts,
    )
    used = [one.upload for one, place in places if place]
    if len({part.file for part in parts.values()}) < len(parts):
        whole = whole.telling(
            "One file holds the work on several notebooks, and was graded for each. "
            "A note on one of them may speak of cells that counted for another."
        )
    return whole.telling(*(n for p in parts.values() for n in p.told), *_passed_over(files, used))


def _work_on(source: Wanted, places: list[tuple[_Candidate, Wanted | None]]) -> list[Upload]:
    """The files for this source, or else those for another into which its cells were pasted."""
    return [one.upload for one, place in places if place is source] or [
        one.upload
        for one, place in places
        if place and one.grade_ids.intersection(source.grade_ids).difference(place.grade_ids)
    ]


def _place(candidate: _Candidate, wanted: Sequence[Wanted]) -> Wanted | None:
    """The source that a notebook is work on. Two sources may well both have a "q1"."""

    def fit(source: Wanted) -> tuple[bool, bool, bool, int]:
        shared = len(candidate.grade_ids.intersection(source.grade_ids))
        titled = bool(source.title) and candidate.title == source.title
        return shared > 0, titled, _is_named(candidate.upload, source.name), shared

    best, second, *_ = sorted(wanted, key=fit, reverse=True)
    return best if fit(best) > fit(second) else None


def _files(uploads: list[Upload], wanted: str) -> list[Upload]:
    files = [upload for upload in _unzipped(uploads) if not upload.entry.is_folder]
    return sorted(files, key=lambda upload: _precedence(upload, wanted), reverse=True)


def _notebooks(files: list[Upload]) -> list[Upload]:
    if named := [upload for upload in files if named_as_notebook(upload.name)]:
        return named
    # A browser may have changed the ending, or dropped it.
    maybe = [u for u in files if u.name.lower().endswith((".json", ".txt")) or "." not in u.name]
    return [upload for upload in maybe[:MAX_OPENED] if not _inspect(upload).problem]


def _passed_over(files: list[Upload], used: list[Upload]) -> list[str]:
    others = [upload for upload in files if upload not in used]
    others.sort(key=lambda upload: not upload.name.endswith(".py"))
    if not others:
        return []
    note = f"Handed in, but not used: {_list_briefly(others)}."
    if others[0].name.endswith(".py"):
        note += " A notebook is run alone, so it cannot import from a file beside it."
    zips = [upload for upload in others if upload.name.lower().endswith(".zip")]
    return [note, *(upload.entry.problem for upload in zips if upload.entry.problem)]


def _canvas_name(upload: Upload) -> str:
    return upload.entry.parts[0] if upload.number else ""


def _unzipped(uploads: list[Upload]) -> list[Upload]:
    """Put each zip's members in its place. A zip within one of these stays shut."""
    zips = sorted((u for u in uploads if u.entry.is_zip), key=lambda u: -u.number)
    found = [upload for upload in uploads if not upload.entry.is_zip] + zips[MAX_OPENED:]
    for upload in zips[:MAX_OPENED]:
        try:
            members = list_zip(upload.entry, STUDENT_LIMITS)
        except SubwordError as error:
            broken = replace(upload.entry, open=None, problem=str(error))
            found.append(replace(upload, entry=broken))
        else:
            found += [replace(upload, entry=entry, name=entry.parts[-1]) for entry in members]
    return found


def _is_named(upload: Upload, wanted: str) -> bool:
    return bool(wanted) and stem(wanted).casefold() in upload.name.casefold()


def _precedence(upload: Upload, wanted: str) -> tuple[int, bool, int, float, str]:
    """Dates come last, since copying and downloading change them."""
    copy = split_copy(stem(upload.name))[1] if stem(upload.name) != stem(wanted) else 0
    entry = upload.entry
    return upload.number, _is_named(upload, wanted), copy, entry.modified, entry.shown


def _inspect(upload: Upload) -> _Candidate:
    try:
        notebook = parse_notebook(upload.entry.read(), upload.entry.shown)
    except SubwordError as error:
        return _Candidate(upload, str(error))
    grade_ids = frozenset(filter(None, map(grade_id_of, notebook.cells)))
    answered = len({grade_id_of(cell) for cell in notebook.cells if _is_filled_in(cell)})
    untouched = is_untouched_release(notebook)
    return _Candidate(upload, "", grade_ids, untouched, title_of(notebook.cells), answered)


def _is_filled_in(cell: NotebookNode) -> bool:
    text = "".join(line.strip() for line in cell.source.split("\n"))
    return is_answer(cell) and text not in ("", *TEXT_STUB) and "".join(CODE_STUB) not in text


def _best(
    notebooks: list[Upload], wanted: str, grade_ids: Collection[str]
) -> tuple[Upload, list[str]]:
    """Take the first that is work on this assignment. A lesson has its exercises' file name."""
    likely = sorted(notebooks, key=lambda upload: not _is_named(upload, wanted))[:MAX_OPENED]
    candidates = [_inspect(upload) for upload in notebooks if upload in likely]
    asked = (
        set(grade_ids)
        or {
            id_
            for candidate in candidates
            if _is_named(candidate.upload, wanted)
            for id_ in candidate.grade_ids
        }
        or {id_ for candidate in candidates for id_ in candidate.grade_ids}
    )

    def rank(candidate: _Candidate) -> tuple[bool, ...]:
        entry = candidate.upload.entry
        fits = bool(asked & candidate.grade_ids)
        # With nothing that fits, a damaged file is more likely the work than a sound lesson is.
        likelier = not fits and bool(asked) and bool(candidate.problem)
        own = "solutions" not in entry.parts[1:-1]
        return fits, likelier, not candidate.problem, not entry.strays, own, not candidate.untouched

    def order(candidate: _Candidate) -> tuple[object, ...]:
        *signs, name = _precedence(candidate.upload, wanted)
        return rank(candidate), signs, candidate.answered, name

    best = max(candidates, key=order)
    rivals = [
        candidate
        for candidate in candidates
        if rank(candidate) == rank(best) and candidate is not best
    ]
    if not rivals:
        why = "the one that looks most like work on this assignment"
    elif best.upload.number != rivals[0].upload.number:
        why = "the latest"
    elif _is_named(best.upload, wanted) and not _is_named(rivals[0].upload, wanted):
        why = "the one named like the assignment"
    else:
        why = "the first by copy number, date, answers filled in and name"
    others = _list_briefly([upload for upload in notebooks if upload is not best.upload])
    note = f"Of {len(notebooks)} notebooks, {best.upload.entry.shown} was taken as {why}."
    if fuller := [one.upload for one in rivals if one.answered > best.answered]:
        others += f". There are more answers in {_list_briefly(fuller)} than in the one taken"
    problems = [
        candidate.problem for candidate in candidates if candidate.problem and candidate is not best
    ]
    return best.upload, [f"{note} Not graded: {others}.", *problems[:3]]


def _without_notebook(student: str, uploads: list[Upload], files: list[Upload]) -> Submission:
    late = any(upload.late for upload in uploads)
    if not files:
        place = min((upload.entry.shown for upload in uploads), key=len)
        return Submission(student, place, None, "empty", f"There is no file in {place}.", late)
    if broken := next((upload.entry for upload in files if upload.entry.problem), None):
        return Submission(student, broken.shown, None, broken.status, broken.problem, late)
    reason = f"No notebook was handed in, only {_list_briefly(files)}."
    if any(u.name.lower().endswith((".zip", ".gz", ".tgz", ".tar", ".rar", ".7z")) for u in files):
        reason += " If it is in that archive, it counts only once it has been unpacked."
    return Submission(student, files[0].entry.shown, None, "not a notebook", reason, late)


def _list_briefly(uploads: list[Upload], most: int = 4) -> str:
    names = ", ".join(upload.entry.shown for upload in uploads[:most])
    return names if len(uploads) <= most else f"{names} and {len(uploads) - most} more"
