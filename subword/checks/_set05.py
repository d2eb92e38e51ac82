"""WordPiece."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence, Set
from itertools import takewhile
from math import inf, log, prod
from random import Random
from typing import Any

from subword import bpe, greedy, wordpiece
from subword.bpe import Pair, WordCounts
from subword.checks._kit.feedback import show
from subword.checks._kit.question import Case, Compute, Construct, Flaw, Large, words_of
from subword.checks._kit.texts import novel_words
from subword.wordpiece import PREFIX, count_symbols, longest_match, spell, spell_words

Counts = Mapping[str, int]


def _pieces(rng: Random) -> set[str]:
    """Most single letters and some longer pieces, so that a word may or may not get stuck."""
    letters = [piece for piece in ("a", "b", "##a", "##b") if rng.random() < 0.8]
    longer = [rng.choice(["", PREFIX]) + text for text in words_of(rng, "ab", 6, 3)]
    return {*letters, *longer}


# 5.1


def _shares(tokens: Sequence[str], counts: Counts) -> list[float]:
    total = sum(counts.values())
    return [counts.get(token, 0) / total for token in tokens]


def _log(probability: float) -> float:
    return log(probability) if probability else -inf


def _log_probability(tokens: Sequence[str], counts: Counts) -> float:
    return float(sum(map(_log, _shares(tokens, counts))))


def _probability_cases(rng: Random) -> Iterator[Case]:
    yield from [(["a"], {"a": 1, "b": 3}), (["a", "b"], {"a": 1, "b": 3}), (["a"], {"a": 2})]
    yield from [(["a", "a"], {"a": 1, "b": 1}), (["a", "##a"], {"a": 1, "b": 1})]
    yield [], {"a": 1, "##b": 2, "##c": 3}
    for _ in range(60):
        counts = {piece: rng.randint(1, 9) for piece in rng.sample(["a", "b", "##a", "##ab"], 3)}
        yield rng.choices([*counts, "c"], [6, 6, 6, 1], k=rng.randint(1, 5)), counts
    emma = novel_words("emma")
    label = "the first 1,000 words of Emma as tokens, with the counts of the first 5,000"
    yield Large(label, emma[:1000], dict(Counter(emma[:5000])))


probability = Compute(
    "5.1", "log_probability", reference=_log_probability, cases=_probability_cases
)


@probability.mistake("This is the probability itself. The question asks for its logarithm.")
def returns_probability(tokens: Sequence[str], counts: Counts) -> object:
    return prod(_shares(tokens, counts))


@probability.mistake(
    "The probabilities were multiplied first, and on a long text their product is too small for "
    "a float. Take each token's logarithm, and add those."
)
def underflows_to_minus_infinity(tokens: Sequence[str], counts: Counts) -> object:
    return _log(prod(_shares(tokens, counts)))


@probability.mistake(
    "The logarithm was given 0. A product of many probabilities is too small for a float: take "
    "each token's logarithm, and add those."
)
def underflows_into_log(tokens: Sequence[str], counts: Counts) -> object:
    shares = _shares(tokens, counts)
    return log(prod(shares)) if all(shares) else -inf


@probability.mistake(
    "The logarithm of the count was divided by the total. Divide first, inside the brackets: "
    "log(count / total)."
)
def divides_after_logarithm(tokens: Sequence[str], counts: Counts) -> object:
    return sum(_log(counts.get(token, 0)) / sum(counts.values()) for token in tokens)


@probability.mistake("The probabilities were added. It is their logarithms that add up.")
def adds_probabilities(tokens: Sequence[str], counts: Counts) -> object:
    shares = _shares(tokens, counts)
    return _log(sum(shares)) if shares and all(shares) else _log_probability(tokens, counts)


@probability.mistake(
    "The count was divided by the number of different pieces. A share is out of all the tokens "
    "that were counted: add up the counts."
)
def divides_by_distinct_pieces(tokens: Sequence[str], counts: Counts) -> object:
    return sum(_log(counts.get(token, 0) / len(counts)) for token in tokens)


@probability.mistake(
    "The count was divided by the length of `tokens`. The probabilities come from `counts` "
    "alone: divide by the sum of its values."
)
def divides_by_text_length(tokens: Sequence[str], counts: Counts) -> object:
    return sum(_log(counts.get(token, 0) / len(tokens)) for token in tokens)


@probability.mistake(
    "A token with no count was skipped, as if it were certain. Its probability is 0, which makes "
    "the whole product 0: return -inf."
)
def skips_unknown_tokens(tokens: Sequence[str], counts: Counts) -> object:
    return _log_probability([token for token in tokens if token in counts], counts)


@probability.mistake(
    "The logarithms were multiplied. Where probabilities multiply, their logarithms add."
)
def multiplies_logarithms(tokens: Sequence[str], counts: Counts) -> object:
    shares = _shares(tokens, counts)
    return prod(map(log, shares)) if shares and all(shares) else _log_probability(tokens, counts)


@probability.mistake(
    "A token that occurs twice was scored once. Every draw adds its logarithm, so loop over the "
    "list itself."
)
def scores_repeats_once(tokens: Sequence[str], counts: Counts) -> object:
    return _log_probability(list(dict.fromkeys(tokens)), counts)


@probability.mistake(
    "Each logarithm was multiplied by its piece's count in `counts`. That short cut is for "
    "scoring the training corpus itself. Here, add one logarithm for each item of `tokens`."
)
def weights_by_count(tokens: Sequence[str], counts: Counts) -> object:
    return sum(counts.get(token, 1) * _log_probability([token], counts) for token in tokens)


@probability.mistake(
    "This is the log-likelihood of the training corpus. The question asks about `tokens`: "
    "`counts` only supplies the probabilities."
)
def scores_training_corpus(tokens: Sequence[str], counts: Counts) -> object:
    known = all(token in counts for token in tokens)
    return (wordpiece.log_likelihood(counts) if tokens else 0.0) if known else -inf


_NO_COUNT = (
    "A token here has no count, and 0 has no logarithm. Test for that first, and return -inf."
)
_OTHER_BASE = "This is another kind of logarithm. Use the natural one, math.log."


@probability.mistake(_NO_COUNT)
def indexes_missing_token(tokens: Sequence[str], counts: Counts) -> object:
    return sum(log(counts[token] / sum(counts.values())) for token in tokens)


@probability.mistake(_NO_COUNT)
def takes_log_of_zero(tokens: Sequence[str], counts: Counts) -> object:
    return sum(map(log, _shares(tokens, counts)))


@probability.mistake(_OTHER_BASE)
def uses_log2(tokens: Sequence[str], counts: Counts) -> object:
    return _log_probability(tokens, counts) / log(2)


@probability.mistake(_OTHER_BASE)
def uses_log10(tokens: Sequence[str], counts: Counts) -> object:
    return _log_probability(tokens, counts) / log(10)


# 5.2


def _ratio_cases(rng: Random) -> Iterator[Case]:
    for text in "", "a", "ab", "ab ab", "ab a", "ab cb", "abb":
        yield (spell_words(text),)
    for _ in range(80):
        yield ({spell(word): rng.randint(1, 3) for word in words_of(rng, "abc", 3, 4)},)


def _divided(n: int, left: int, right: int) -> float:
    return n / (left * right)


def _unbracketed(n: int, left: int, right: int) -> float:
    return n / left * right


def _from_pairs(words: WordCounts) -> Counts:
    counts: Counter[str] = Counter()
    for pair, n in bpe.count_pairs(words).items():
        for symbol in pair:
            counts[symbol] += n
    return counts


def _once_a_word(words: WordCounts) -> Counts:
    return Counter(symbol for word, n in words.items() for symbol in [*set(word)] * n)


def _scored(
    words: WordCounts,
    count: Callable[[WordCounts], Counts] = count_symbols,
    formula: Callable[[int, int, int], float] = _divided,
) -> dict[Pair, float]:
    counts, pairs = count(words), bpe.count_pairs(words)
    return {(a, b): formula(n, counts[a], counts[b]) for (a, b), n in pairs.items()}


ratios = Compute(
    "5.2",
    "ratio_scores",
    reference=lambda words: wordpiece.score_pairs(words, "ratio"),
    cases=_ratio_cases,
    off_limits=[wordpiece],
)


@ratios.mistake(
    "Both of the draft's faults are still there. One is in the formula, and one is in how "
    "the symbols are counted."
)
def miscounts_and_omits_brackets(words: WordCounts) -> object:
    return _scored(words, _from_pairs, _unbracketed)


@ratios.mistake(
    "The right symbol's count multiplies the score, and it should divide it. Python reads "
    "n / a * b as (n / a) * b."
)
def omits_brackets(words: WordCounts) -> object:
    return _scored(words, formula=_unbracketed)


@ratios.mistake(
    "Symbols were counted once for each pair that they are in. That counts the middle of "
    "a word twice, and misses a word of one symbol. Count them in a loop of their own."
)
def counts_symbols_from_pairs(words: WordCounts) -> object:
    return _scored(words, _from_pairs)


@ratios.mistake("A word of one symbol was left out. It has no pair, but its symbol still counts.")
def skips_one_symbol_words(words: WordCounts) -> object:
    return _scored(words, lambda words: count_symbols({w: n for w, n in words.items() if w[1:]}))


@ratios.mistake("Each word's symbols were counted once, however often the word occurs.")
def ignores_word_counts(words: WordCounts) -> object:
    return _scored(words, lambda words: count_symbols(dict.fromkeys(words, 1)))


@ratios.mistake("A symbol that occurs twice in a word was counted once. Count every occurrence.")
def counts_symbol_once_a_word(words: WordCounts) -> object:
    return _scored(words, _once_a_word)


@ratios.mistake("The two symbols' counts were added. Chances combine by multiplying.")
def adds_symbol_counts(words: WordCounts) -> object:
    return _scored(words, formula=lambda n, left, right: n / (left + right))


# 5.3


def _from_right(
    word: str,
    pieces: Container[str],
    *,
    marked: Callable[[int, int], bool] = lambda start, end: start > 0,
    starts: Callable[[int], Sequence[int]] = range,
    stuck: Callable[[list[str]], list[str]] = lambda found: ["[UNK]"],
) -> list[str]:
    """The right answer, unless one of its three decisions is replaced."""
    found: list[str] = []
    end = len(word)
    while end:
        for start in starts(end):
            if (piece := PREFIX * marked(start, end) + word[start:end]) in pieces:
                break
        else:
            return stuck(found)
        found, end = [piece, *found], start
    return found


def _right_cases(rng: Random) -> Iterator[Case]:
    yield from [("a", {"a"}), ("a", {"##a"}), ("ab", {"a", "##b"}), ("ab", {"a", "b"})]
    yield from [("ab", {"##b"}), ("ab", {"a", "##b", "ab"}), ("", {"a", "##a"})]
    yield "abc", {"a", "ab", "##bc", "##c"}
    yield "abc", {"ab", "##bc", "##c"}
    yield "internationalizations", {"internationalization", "##s"}
    for _ in range(120):
        yield "".join(rng.choices("ab", k=rng.randint(2, 6))), _pieces(rng)


from_right = Compute(
    "5.3",
    "match_from_right",
    reference=_from_right,
    cases=_right_cases,
    off_limits=[wordpiece, greedy],
)


@from_right.mistake("This matched from the left. Begin with the longest piece that ends the word.")
def matches_from_left(word: str, pieces: Container[str]) -> object:
    return ["[UNK]"] if (found := longest_match(word, pieces)) is None else found


@from_right.mistake(
    "The pieces are back to front. They were found from the right: reverse the list."
)
def forgets_to_reverse(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces)[::-1]


@from_right.mistake(
    "The ## went on every piece but the first to be found. It belongs on every piece but "
    "the one that starts the word, which is now found last."
)
def marks_all_but_last(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, marked=lambda _, end: end < len(word))


@from_right.mistake(
    "A piece inside the word was looked up without ##. Only the piece that starts at "
    "position 0 goes without."
)
def marks_nothing(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, marked=lambda *_: False)


@from_right.mistake(
    "This took the shortest piece that fits. The longest is the one that starts earliest, "
    "so try position 0 first, and stop at the first success."
)
def takes_shortest_piece(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, starts=lambda end: range(end)[::-1])


@from_right.mistake("The pieces found before getting stuck were kept. The whole word is one [UNK].")
def keeps_pieces_before_unk(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, stuck=lambda found: ["[UNK]", *found])


@from_right.mistake(
    'Part of the word was dropped in silence. When no piece fits, return ["[UNK]"].'
)
def drops_stuck_part(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, stuck=lambda found: found)


@from_right.mistake(
    "Every piece was looked up with ##. The one that starts at position 0 goes without."
)
def marks_everything(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, marked=lambda *_: True)


@from_right.mistake(
    "A piece of one character was never tried. `start` must go as far as `end - 1`."
)
def skips_single_characters(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, starts=lambda end: range(end - 1))


@from_right.mistake("A long piece was never tried. A piece may be as long as the word.")
def tries_only_short_pieces(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces, starts=lambda end: range(end)[-10:])


@from_right.mistake("An empty word is not stuck: it has nothing to cut, and gives an empty list.")
def empty_word_is_unk(word: str, pieces: Container[str]) -> object:
    return _from_right(word, pieces) or ["[UNK]"]


@from_right.mistake(
    'The lesson\'s function gives None for a word that gets stuck, but this one gives ["[UNK]"].'
)
def returns_none_when_stuck(word: str, pieces: Container[str]) -> object:
    found = _from_right(word, pieces)
    return None if found == ["[UNK]"] else found


@from_right.mistake(
    "When it got stuck, this went back and tried a shorter piece. The encoder never goes back on "
    "a choice, even if the word could be spelled another way."
)
def goes_back(word: str, pieces: Container[str]) -> list[str]:
    for start in range(len(word)):
        piece = PREFIX * (start > 0) + word[start:]
        if piece in pieces and (rest := goes_back(word[:start], pieces)) != ["[UNK]"]:
            return [*rest, piece]
    return ["[UNK]"] if word else []


# 5.4

_MAX_CHARACTERS = 100_000
_MAX_WORD = 100


def _judge_losing(text: Any) -> None:
    if not isinstance(text, str):
        raise Flaw('Return one string of words with spaces between them, such as "to to go".')
    if len(text) > _MAX_CHARACTERS or any(len(word) > _MAX_WORD for word in text.split()):
        raise Flaw(
            f"Keep to {_MAX_CHARACTERS:,} characters, and {_MAX_WORD} in a word. Far fewer will do."
        )
    words = spell_words(text)
    by_count = next(wordpiece.learn_merges(words, score="frequency"), None)
    if by_count is None:
        raise Flaw("There is no pair here. Use words of two or more characters.")
    gains = wordpiece.score_pairs(words, "likelihood")

    def described(pair: Pair) -> str:
        return f"{show(pair)}: count {by_count.scores[pair]}, gain {gains[pair]:+.3f}"

    commonest = described(by_count.pair)
    if list(by_count.scores.values()).count(by_count.scores[by_count.pair]) > 1:
        commonest += ", chosen on a tie"
    if gains[by_count.pair] > -wordpiece.NOISE * bpe.positions(words):
        raise Flaw(
            "Merging the commonest pair does not lower the likelihood here. Its two symbols must "
            "be very common, and often occur apart. If a rare word has spoiled a corpus that "
            "worked, repeat the other words, and not that one, so that it counts for less.",
            commonest=commonest,
        )
    if next(wordpiece.learn_merges(words, score="likelihood"), None) is None:
        raise Flaw(
            "The commonest pair does lose: that is half of it. But no other pair gains. Add a "
            "pair whose symbols occur nowhere else.",
            commonest=commonest,
            best_gain=described(max(gains, key=gains.__getitem__)),
        )


losing = Construct("5.4", "losing_corpus", judge=_judge_losing)


# 5.5


def _unused(
    words: Sequence[str],
    pieces: Set[str],
    cut: Callable[[str, Set[str]], Any] = lambda word, pieces: longest_match(word, pieces) or (),
) -> set[str]:
    return set(pieces) - {piece for word in words for piece in cut(word, pieces)}


def _unused_cases(rng: Random) -> Iterator[Case]:
    yield from [([], {"a"}), (["a"], {"a"}), (["a"], {"a", "##a"}), (["ab"], {"a", "##b", "ab"})]
    yield from [(["ab"], {"a"}), (["a", "b"], {"a", "b"}), (["ab"], {"a", "b", "##b"})]
    yield from [(["b", "a"], {"a"}), (["a", "b"], {"a"}), (["a", "ab"], {"a", "##b"})]
    for _ in range(80):
        yield list(words_of(rng, "ab", 3, 4)), _pieces(rng)
    emma = novel_words("emma")
    pieces = {piece for word in emma[:500] for piece in (word, word[:3], *spell(word))}
    yield Large("2,000 words of Emma, with pieces from its first 500", emma[:2000], pieces)


unused = Compute("5.5", "unused_pieces", reference=_unused, cases=_unused_cases)


@unused.mistake("These are the pieces that were used. The question asks for the others.")
def returns_used_pieces(words: Sequence[str], pieces: Set[str]) -> object:
    return set(pieces) - _unused(words, pieces)


@unused.mistake("longest_match gives None for a word that gets stuck. Such a word uses no piece.")
def loops_over_none(words: Sequence[str], pieces: Set[str]) -> object:
    return _unused(words, pieces, longest_match)


@unused.mistake(
    "A word that got stuck was taken to use the pieces found before that. They are thrown away."
)
def counts_pieces_of_stuck_word(words: Sequence[str], pieces: Set[str]) -> object:
    return _unused(words, pieces, lambda *both: [a[2] for a in wordpiece.attempts(*both) if a[3]])


@unused.mistake(
    "A piece was taken as used because its letters occur in a word. A longer piece may cover "
    "them: encode each word, and see which pieces come out."
)
def searches_for_letters(words: Sequence[str], pieces: Set[str]) -> object:
    return {p for p in pieces if not any(p.removeprefix(PREFIX) in word for word in words)}


@unused.mistake(
    "This is lesson 3's longest match, which knows nothing of ##. Use wordpiece.longest_match."
)
def ignores_prefix(words: Sequence[str], pieces: Set[str]) -> object:
    return _unused(words, pieces, lambda word, known: greedy.longest_match(tuple(word), known))


@unused.mistake("Only the last word's pieces were remembered. Add each word's to the same set.")
def remembers_last_word_only(words: Sequence[str], pieces: Set[str]) -> object:
    return _unused(words[-1:], pieces)


@unused.mistake("A word that got stuck ended the loop. Skip that word, and go on to the next.")
def stops_at_stuck_word(words: Sequence[str], pieces: Set[str]) -> object:
    return _unused(list(takewhile(lambda word: longest_match(word, pieces), words)), pieces)


@unused.mistake(
    "One word that got stuck made every piece unused. It uses no piece itself, but the other "
    "words still use theirs."
)
def gives_up_at_stuck_word(words: Sequence[str], pieces: Set[str]) -> object:
    return _unused(words if all(longest_match(word, pieces) for word in words) else [], pieces)


@unused.mistake(
    "Used pieces were taken out of the set that later words were encoded with. Encode every word "
    "with all the pieces, and keep the used ones in a set of their own."
)
def removes_pieces_as_it_goes(words: Sequence[str], pieces: Set[str]) -> object:
    for word in words:
        pieces = _unused([word], pieces)
    return pieces


@unused.mistake(
    "No piece was counted as used. longest_match gives a tuple of pieces. If you gather them in "
    "a set, use `update`, which puts in each piece: `add` puts in the whole tuple."
)
def adds_whole_tuple(words: Sequence[str], pieces: Set[str]) -> object:
    return pieces


QUESTIONS = [probability, ratios, from_right, losing, unused]
