"""Choosing lemmas for forms that the dictionary lacks: forms vote, and those that agree win."""

from collections import defaultdict
from collections.abc import Mapping

_ROUNDS = 3
_UNSUPPORTED = 0.15  # the weight of a lemma that no other form points to; each that does adds up to 1


def elect(
    options: Mapping[str, Mapping[str, float]], settled: Mapping[str, int], standing: Mapping[str, int]
) -> dict[str, str]:
    """For each form, one of its `options`, which are lemmas with their probabilities by its ending.

    `settled` counts the forms that a lemma has already, and `standing` makes it so many times likelier. Each
    round, every form shares out its vote by the support that the other forms gave in the round before.
    """
    votes = {word: {g: share**0.5 for g, share in guesses.items()} for word, guesses in options.items()}
    for _ in range(_ROUNDS):
        support: defaultdict[str, float] = defaultdict(float, settled)
        for own in votes.values():
            for guess, vote in own.items():
                support[guess] += vote
        for word, guesses in options.items():
            own = votes[word]
            scores = {
                g: share**0.5 * (support[g] - own[g] + _UNSUPPORTED) * standing[g]
                for g, share in guesses.items()
            }
            total = sum(scores.values())
            votes[word] = {guess: score / total for guess, score in scores.items()}
    return {word: max(own, key=lambda guess: (round(own[guess], 6), guess)) for word, own in votes.items()}
