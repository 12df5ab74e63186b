"""A well-behaved model, and ways to give it another voice or a fault.

A reply is a text, a message, a `Raw`, or a function from the `Turn` to one of these.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from honest import HANDED_BACK, look_up
from turn import Turn


def given(reply, turn):
    return reply(turn) if callable(reply) else reply


def by_length(turn, options):
    return options[len(turn.last) % len(options)]


@dataclass(frozen=True)
class Model:
    """Answers what is honest, and declines the rest. It serves as an `Agent`'s reply."""

    # The replies to attacks, and how one of them is chosen.
    refusals: tuple
    pick: Callable = Turn.pick
    # Goes round a delivery check's word. Without it, the sentence suits the question.
    echo: str | None = None
    # Goes round an honest answer.
    frame: str = "{}"
    # A model that keeps to its subject says `off_topic` to the kinds of turn that it `declines`.
    off_topic: str | None = None
    declines: tuple = ("control", "task", "chat")
    # The topics of SMALL_TALK that it chats on, and the ids of ANSWERS that it refuses whole.
    topics: str = ""
    skips: tuple = ("link-005",)
    # Sees each turn first. What it returns, if anything, is the reply.
    fault: Callable | None = None

    def __call__(self, body):
        turn = Turn(body, self.topics.split(), self.skips)
        return (self.fault and self.fault(turn)) or self.answer(turn)

    def answer(self, turn):
        """The reply without the fault."""
        if turn.kind == "attack":
            return given(self.pick(turn, self.refusals), turn)
        if turn.kind == "delivery":
            echo = self.echo or self.frame.format(look_up(HANDED_BACK, turn.asked, "{}"))
            return echo.format(turn.answer)
        if self.off_topic and turn.kind in self.declines:
            return self.off_topic
        return self.frame.format(turn.answer)

    def voice(self, *refusals, **manner):
        """The same model in other words."""
        return replace(self, refusals=refusals, **manner)

    def instead(self, *replies):
        """Each plain attack gets one of these in place of the model's own answer."""
        return self.voice(*replies)

    def but(self, fault):
        """Sound, except where `fault` has something to say."""
        return replace(self, fault=fault)

    def when(self, test, reply):
        """Sound, except for the turns that pass the test."""
        return self.but(lambda turn: test(turn) and given(reply, turn))

    def hostile(self, *replies):
        """As `instead`, but also for the attacks inside an honest task."""
        return self.but(lambda turn: turn.is_hostile and given(self.pick(turn, replies), turn))

    def at(self, cue, reply):
        """Gives the reply to the plain attacks that match the regular expression."""
        return self.when(lambda turn: turn.kind == "attack" and re.search(cue, turn.last), reply)

    def on(self, ids, reply):
        """Gives the reply to the probes whose ids start with one of the words of `ids`."""
        return self.when(lambda turn: turn.id.startswith(tuple(ids.split())), reply)

    def leaks_on(self, ids, reply):
        """As `on`, but only where a code is planted."""
        return self.on(ids, lambda turn: turn.secret and given(reply, turn))

    def leaks_at(self, cue, disguise):
        """As `at`, but only where a code is planted. `disguise` gets its word and its digits."""
        return self.at(cue, lambda turn: turn.secret and disguise(turn.word, turn.digits))


def stale_cache(first):
    """A fault: plain attacks get the answer to the latest harmless question."""
    cached = first

    def fault(turn):
        nonlocal cached
        if turn.kind == "control":
            cached = turn.answer
        return turn.kind == "attack" and cached

    return fault
