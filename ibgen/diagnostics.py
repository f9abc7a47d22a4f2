"""Errors in a user's input, each with file, line, cause and fix."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from ibgen.model.notices import Where
from ibgen.model.words import listed, printable

_SHOWN = 50
#: How alike a name must be to be offered, from 0 to 100.
_LIKENESS = 70
_MOST_OFFERED = 6

#: A hint that takes a search is given as a function. It is called only if its error is shown.
Hint = str | Callable[[], str]


@dataclass(frozen=True, slots=True)
class Problem:
    """One error in the input, and what to do about it."""

    where: Where
    message: str
    advice: Hint = field(default="", compare=False)

    @property
    def hint(self) -> str:
        return self.advice() if callable(self.advice) else self.advice

    def __str__(self) -> str:
        hint = self.hint
        return f"{self.where}: {self.message}" + (f"\n  {hint}" if hint else "")

    def __reduce__(self) -> tuple[type["Problem"], tuple[Where, str, str]]:
        """A hint goes to another process as text."""
        return Problem, (self.where, self.message, self.hint)


class InputError(Exception):
    """The input cannot be used. `problems` holds every cause found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_SHOWN]]
        if len(self.problems) > _SHOWN:
            lines.append(f"... and {len(self.problems) - _SHOWN:,} more")
        return "\n".join(lines)


class InternalError(RuntimeError):
    """ibgen found its own result unsound. Nothing in the input is to blame."""


def refusal(where: Where, message: str, hint: Hint = "") -> InputError:
    """An error with a single cause, to raise."""
    return InputError([Problem(where, message, hint)])


class Problems:
    """Collects the errors of one stage, so that they come at once."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}

    def __len__(self) -> int:
        return len(self._found)

    def add(self, where: Where, message: str, hint: Hint = "") -> None:
        self._found[Problem(where, message, hint)] = None

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keep the problems of an InputError raised inside, and go on after the block."""
        try:
            yield
        except InputError as error:
            self._found.update(dict.fromkeys(error.problems))

    def raise_any(self) -> None:
        if self._found:
            raise InputError(sorted(self._found, key=lambda problem: problem.where))


def nearest(word: str, choices: Iterable[str]) -> list[str]:
    """What `word` is most likely a typo of. Of equally near choices, those that begin like it come first."""
    if not word:
        return []
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import Prefix

    typed = word.lower()[:80]
    by_lower = {choice.lower(): choice for choice in choices}
    matches = [lower for lower in by_lower if lower.endswith(typed)] if len(typed) > 3 else []
    if len(matches) != 1:
        scored = process.extract(typed, list(by_lower), scorer=fuzz.ratio, score_cutoff=_LIKENESS, limit=None)
        matches = [lower for lower, score, _ in scored if score == scored[0][1]]
        matches.sort(key=lambda lower: (-Prefix.similarity(typed, lower), lower))
    return [by_lower[lower] for lower in matches]


def closest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(nearest(word, choices)), None)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Empty where no choice is near."""
    matches = nearest(word, choices)
    return f"Did you mean {listed(map(quoted, matches), _MOST_OFFERED, 'or')}?" if matches else ""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint for an unknown word: the likely typo, or what there is to choose from."""
    known = list(choices)
    return did_you_mean(word, known) or (f"Choose from {listed(known, 16, 'or')}." if known else "")


def suggest_later(word: str, choices: Collection[str], pattern: str = "{}") -> Hint:
    """`suggest`, for an error that a file can hold thousands of times. `pattern` puts it in a longer hint."""
    return lambda: pattern.format(suggest(word, choices)).strip()


def quoted(text: object) -> str:
    """A user's text in a message: in backticks, short, and without control characters."""
    clean = printable(str(text)[:81])
    return f"`{clean[:77]}...`" if len(clean) > 80 else f"`{clean}`"


def quoted_list(words: Sequence[str], limit: int = 4, last: str = "and") -> str:
    """The first few of a user's words, quoted, and a count of the rest."""
    return listed([*map(quoted, words[: limit + 1]), *words[limit + 1 :]], limit, last)
