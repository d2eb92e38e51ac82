"""Model-written answers to set 5, from a trial that saw only the lesson and the exercises."""

import math
from collections import Counter

from subword import bpe, wordpiece
from tests.checks.registry import right, wrong


@right("5.1")
def log_probability_by_sum(tokens, counts):
    total = sum(counts.values())
    if any(token not in counts for token in tokens):
        return -math.inf
    return sum(math.log(counts[token] / total) for token in tokens)


@right("5.1")
def log_probability_in_whole_numbers(tokens, counts):
    ways = math.prod(counts.get(token, 0) for token in tokens)
    return math.log(ways) - math.log(sum(counts.values()) ** len(tokens)) if ways else -math.inf


@wrong("5.1", says="multiplied first")
def log_of_the_product(tokens, counts):
    p = math.prod(counts.get(token, 0) / sum(counts.values()) for token in tokens)
    return math.log(p) if p else -math.inf


@wrong("5.1", says="was skipped")
def log_skips_unknown_tokens(tokens, counts):
    return log_probability_by_sum([token for token in tokens if token in counts], counts)


@wrong("5.1", says="scored once")
def log_each_piece_once(tokens, counts):
    return log_probability_by_sum(set(tokens), counts)


@wrong("5.1", says="length of `tokens`")
def log_divides_by_the_tokens(tokens, counts):
    return sum(math.log(counts[t] / len(tokens)) if t in counts else -math.inf for t in tokens)


@wrong("5.1", says="That short cut")
def log_weighted_by_training_counts(tokens, counts):
    total = sum(counts.values())
    return sum(
        counts[t] * math.log(counts[t] / total) if t in counts else -math.inf for t in tokens
    )


@wrong("5.1", says="logarithms were multiplied")
def log_multiplies_logarithms(tokens, counts):
    if not tokens:
        return 0
    return math.prod(log_probability_by_sum([token], counts) for token in tokens)


def symbols_in_words(words):
    counts = Counter()
    for word, n in words.items():
        for symbol in word:
            counts[symbol] += n
    return counts


def symbols_in_pairs(words):
    counts = Counter()
    for (a, b), n in bpe.count_pairs(words).items():
        counts[a] += n
        counts[b] += n
    return counts


def ratios_with(counts, words):
    return {(a, b): n / (counts[a] * counts[b]) for (a, b), n in bpe.count_pairs(words).items()}


@right("5.2")
def ratios_mended(words):
    return ratios_with(symbols_in_words(words), words)


@right("5.2")
def ratios_by_dividing_twice(words):
    counts = symbols_in_words(words)
    return {(a, b): n / counts[a] / counts[b] for (a, b), n in bpe.count_pairs(words).items()}


@wrong("5.2", says="Both of the draft's faults")
def ratios_unmended(words):
    counts = symbols_in_pairs(words)
    return {(a, b): n / counts[a] * counts[b] for (a, b), n in bpe.count_pairs(words).items()}


@wrong("5.2", says="once for each pair")
def ratios_with_only_brackets_mended(words):
    return ratios_with(symbols_in_pairs(words), words)


@wrong("5.2", says="should divide it")
def ratios_with_only_counts_mended(words):
    counts = symbols_in_words(words)
    return {(a, b): n / counts[a] * counts[b] for (a, b), n in bpe.count_pairs(words).items()}


@wrong("5.2", says="however often the word occurs")
def ratios_ignore_word_counts(words):
    return ratios_with(Counter(symbol for word in words for symbol in word), words)


@wrong("5.2", says="twice in a word")
def ratios_count_a_symbol_once_a_word(words):
    return ratios_with(Counter(s for word, n in words.items() for s in list(set(word)) * n), words)


@wrong("5.2", says="uses wordpiece.score_pairs")
def ratios_from_the_module(words):
    return wordpiece.score_pairs(words, "ratio")


def marked(word, start, end):
    return ("##" if start else "") + word[start:end]


def from_right(word, pieces, *, spell=marked, order=iter, stuck=lambda found: ["[UNK]"]):
    found, end = [], len(word)
    while end:
        for start in order(range(end)):
            if spell(word, start, end) in pieces:
                found.insert(0, spell(word, start, end))
                end = start
                break
        else:
            return stuck(found)
    return found


@right("5.3")
def right_match_by_loop(word, pieces):
    return from_right(word, pieces)


@right("5.3")
def right_match_by_recursion(word, pieces):
    if not word:
        return []
    if word in pieces:
        return [word]
    for start in range(1, len(word)):
        if "##" + word[start:] in pieces:
            rest = right_match_by_recursion(word[:start], pieces)
            return rest if rest == ["[UNK]"] else [*rest, "##" + word[start:]]
    return ["[UNK]"]


@wrong("5.3", says="shortest piece")
def right_match_takes_the_shortest(word, pieces):
    return from_right(word, pieces, order=reversed)


@wrong("5.3", says="gives None for a word")
def right_match_returns_none(word, pieces):
    return from_right(word, pieces, stuck=lambda found: None)


@wrong("5.3", says="Every piece was looked up with ##")
def right_match_marks_everything(word, pieces):
    return from_right(word, pieces, spell=lambda word, start, end: "##" + word[start:end])


@wrong("5.3", says="never goes back")
def right_match_goes_back(word, pieces):
    if not word:
        return []
    for start in range(len(word)):
        if (piece := marked(word, start, len(word))) in pieces:
            rest = right_match_goes_back(word[:start], pieces)
            if rest != ["[UNK]"]:
                return [*rest, piece]
    return ["[UNK]"]


@wrong("5.3", says="long piece was never tried")
def right_match_stops_at_six_letters(word, pieces):
    return from_right(word, pieces, order=lambda starts: starts[-6:])


@wrong("5.3", says="one character was never tried")
def right_match_misses_single_letters(word, pieces):
    return from_right(word, pieces, order=lambda starts: starts[:-1])


@wrong("5.3", says="An empty word is not stuck")
def right_match_empty_is_unknown(word, pieces):
    return from_right(word, pieces) or ["[UNK]"]


@right("5.4")
def losing_with_a_rare_word():
    return "aab aba " * 20 + "ox"


@wrong("5.4", says="does not lower the likelihood")
def losing_example():
    return "to to go"


@wrong("5.4", says="no other pair gains")
def losing_everywhere():
    return "aab aba"


@wrong("5.4", says="chosen on a tie")
def losing_without_repeats():
    return "aab aba ox"


@wrong("5.4", says="and not that one")
def losing_repeats_the_rare_word_too():
    return "aab aba ox " * 20


@wrong("5.4", says="Return one string")
def losing_as_a_list():
    return ["aab", "aba"] * 20 + ["ox"]


@wrong("5.4", says="no pair here")
def losing_without_pairs():
    return "a b c"


@right("5.5")
def unused_by_difference(words, pieces):
    return pieces - {p for word in words for p in wordpiece.longest_match(word, pieces) or ()}


@right("5.5")
def unused_by_discarding_from_a_copy(words, pieces):
    left = set(pieces)
    for word in set(words):
        left.difference_update(wordpiece.longest_match(word, pieces) or ())
    return left


@wrong("5.5", says="gives None")
def unused_forgets_none(words, pieces):
    return pieces - {p for word in words for p in wordpiece.longest_match(word, pieces)}


@wrong("5.5", says="thrown away")
def unused_credits_stuck_words(words, pieces):
    return pieces - {p for word in words for _, _, p, ok in wordpiece.attempts(word, pieces) if ok}


@wrong("5.5", says="taken out of the set")
def unused_shrinks_the_vocabulary(words, pieces):
    left = set(pieces)
    for word in words:
        left -= set(wordpiece.longest_match(word, left) or ())
    return left


@wrong("5.5", says="ended the loop")
def unused_stops_at_a_stuck_word(words, pieces):
    used = set()
    for word in words:
        cut = wordpiece.longest_match(word, pieces)
        if cut is None:
            break
        used.update(cut)
    return pieces - used


@wrong("5.5", says="made every piece unused")
def unused_gives_up_at_a_stuck_word(words, pieces):
    cuts = [wordpiece.longest_match(word, pieces) for word in words]
    return pieces if None in cuts else pieces.difference(*cuts)


@wrong("5.5", says="the whole tuple")
def unused_adds_whole_tuples(words, pieces):
    return pieces - {wordpiece.longest_match(word, pieces) for word in words}


@wrong("5.1", says="inside the brackets")
def log_probability_divides_last(tokens, counts):
    total = sum(counts.values())
    result = 0
    for token in tokens:
        if token not in counts:
            return -math.inf
        result = result + math.log(counts[token]) / total
    return result
