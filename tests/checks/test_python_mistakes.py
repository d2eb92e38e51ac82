"""Mistakes that belong to Python are named for any question, and only on evidence."""

import math
import sys
from functools import cache

import pytest

from subword import bpe, lattice
from subword.checks import CheckFailed, NotAttempted, check
from subword.checks._kit.question import Compute
from tests.checks.test_sets import QUESTIONS, one_line


def told(question, answer):
    with pytest.raises(CheckFailed) as failure:
        check(question, answer)
    return one_line(failure.value)


def rank_zero(word, merges, vocab):
    rank = {pair: i for i, pair in enumerate(merges)}
    symbols = (*word[:-1], word[-1] + "</w>")
    while known := [p for p in zip(symbols, symbols[1:], strict=False) if rank.get(p)]:  # noqa: RUF007
        symbols = bpe.merge_pair(symbols, min(known, key=rank.get))
    return [vocab.get(symbol, vocab["<unk>"]) for symbol in symbols]


def look_up(piece, vocab):
    return vocab.get(piece) or vocab["<unk>"]


def id_zero_in_a_helper(word, merges, vocab):
    symbols = (*word[:-1], word[-1] + "</w>")
    for pair in merges:
        symbols = bpe.merge_pair(symbols, pair)
    return [look_up(symbol, vocab) for symbol in symbols]


def place_zero(word, ranks, vocab):
    symbols = list(word)
    while len(symbols) - 1:  # Here 0 is meant to be false.
        place, best = None, math.inf
        for i in range(len(symbols) - 1):
            if ranks.get((symbols[i], symbols[i + 1]), math.inf) < best:
                place, best = i, ranks[symbols[i], symbols[i + 1]]
        if not place:
            break
        symbols[place : place + 2] = [symbols[place] + symbols[place + 1]]
    return [vocab[symbol] for symbol in symbols]


def generator_read_twice(word, piece, probabilities):
    cuts = lattice.segmentations(word, probabilities)
    total = sum(math.prod(probabilities[p] for p in cut) for cut in cuts)
    return sum(math.prod(probabilities[p] for p in c) * c.count(piece) for c in cuts) / total


def shared_default(word, pieces, memo={}):  # noqa: B006
    if word not in memo:
        rests = [word[len(p) :] for p in pieces if word.startswith(p)]
        memo[word] = sum(shared_default(rest, pieces) for rest in rests) if word else 1
    return memo[word]


MEMO = {}


def shared_global(word, pieces):
    if word not in MEMO:
        rests = [word[len(p) :] for p in pieces if word.startswith(p)]
        MEMO[word] = sum(shared_global(rest, pieces) for rest in rests) if word else 1
    return MEMO[word]


def by_recursion(tokens, counts):
    if not tokens:
        return 0.0
    if tokens[0] not in counts:
        return -math.inf
    return math.log(counts[tokens[0]] / sum(counts.values())) + by_recursion(tokens[1:], counts)


def no_base_case(tokens, counts):
    return no_base_case(tokens[1:], counts)


def one_list_in_every_place(word, pieces):
    ways = [[]] * (len(word) + 1)
    ways[0].append(1)
    for start in range(len(word)):
        for piece in pieces:
            if word.startswith(piece, start):
                ways[start + len(piece)].append(sum(ways[start]))
    return sum(ways[-1])


def removing_in_the_loop(text, vocab_size, special_tokens):
    letters = list(text)
    for letter in letters:
        if letter.isspace() or letters.count(letter) > 1:
            letters.remove(letter)
    return vocab_size - 2 * len(letters) - len({*special_tokens, "<unk>"})


def a_value_named_sum(tokens, counts):
    sum = 0
    return sum(counts.values())


def below_the_raise(text, vocab_size, special_tokens):
    """A docstring may come first."""
    raise NotImplementedError()
    return vocab_size - 2 * len(set("".join(text.split()))) - len({*special_tokens, "<unk>"})


@pytest.mark.parametrize(
    ("question", "answer", "said"),
    [
        ("3.3", rank_zero, "0 counts as false. Here `rank.get(p)` was 0"),
        ("3.3", id_zero_in_a_helper, "0 counts as false. Here `vocab.get(piece)` was 0"),
        ("9.5", place_zero, "0 counts as false. Here `place` was 0"),
        ("6.2", generator_read_twice, "only once. `lattice.segmentations(word, probabilities)`"),
        ("6.3", shared_default, "Every call shares the same `memo`"),
        ("6.3", shared_global, "`MEMO` is made once, outside the function"),
        ("5.1", by_recursion, "too long for recursion"),
        ("5.1", no_base_case, "goes on calling itself"),
        ("6.3", one_list_in_every_place, "`[[]] * (len(word) + 1)` holds one and the same item"),
        ("3.1", removing_in_the_loop, "The loop changes `letters` while it goes through it"),
        ("5.1", a_value_named_sum, "rename it and restart the kernel"),
        ("3.1", below_the_raise, "Delete that line"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_cause_is_named_at_every_attempt(question, answer, said):
    assert said in told(question, answer)
    assert said in told(question, answer)


def test_a_harmless_zero_generator_or_default_is_not_blamed():
    def wrong_for_another_reason(text, vocab_size, special_tokens, seen=[]):  # noqa: B006
        seen.append(text)
        letters = (letter for letter in text if not letter.isspace())
        extra = len(special_tokens)
        return vocab_size - 7 * len(set(letters)) - (extra if extra else 0) - 11

    assert "Work this input through by hand" in told("3.1", wrong_for_another_reason)


def test_an_experiment_keeps_the_answers_cache():
    @cache
    def ways(word, pieces):
        rests = (word[len(p) :] for p in pieces if word.startswith(p))
        return sum(ways(rest, pieces) for rest in rests) if word else 1

    def count_cuts(word, pieces):
        return ways(word, frozenset(pieces)) or None

    assert "0 counts as false" in told("6.3", count_cuts)


def test_given_lines_below_a_stub_are_no_attempt():
    def scaffold(text, vocab_size, special_tokens):
        raise NotImplementedError()
        return vocab_size - taken  # noqa: F821

    with pytest.raises(NotAttempted):
        check("3.1", scaffold)


def test_the_limit_that_jedi_sets_does_not_change_a_verdict():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(3000)
    try:
        assert "too long for recursion" in told("5.1", by_recursion)
        assert sys.getrecursionlimit() == 3000
    finally:
        sys.setrecursionlimit(before)


def test_a_changed_argument_fails_in_any_question():
    def appends(text, vocab_size, special_tokens):
        special_tokens.append("<unk>")
        return vocab_size - 2 * len(set("".join(text.split()))) - len(set(special_tokens))

    assert "changed what it was given" in told("3.1", appends)


BOTH_FAULTS = [
    pytest.param(q, m.function, id=q.id)
    for q in QUESTIONS
    if isinstance(q, Compute) and q.id in ("1.2", "2.3", "3.2", "7.3", "8.2", "9.1", "11.2")
    for m in q.mistakes
    if m.advice.startswith("Both of the draft's faults")
]


@pytest.mark.parametrize(("question", "draft"), BOTH_FAULTS)
def test_of_two_mistakes_the_one_that_explains_the_example_is_named(question, draft, monkeypatch):
    single = [mistake for mistake in question.mistakes if mistake.function is not draft]
    monkeypatch.setattr(question, "mistakes", single)
    monkeypatch.setattr(type(question), "_ruled_out", set())
    feedback = told(question.id, draft)
    [named] = [mistake for mistake in single if feedback.endswith(one_line(mistake.advice))]
    # By itself, that mistake fails first on the same input, with the same result.
    assert told(question.id, named.function).partition("=")[2] == feedback.partition("=")[2]
