"""Random adds, edits, renames, moves and forgets lose nothing, double nothing and revive nothing.

FEED_CHANGE_SEEDS=200 runs more of them.
"""

import os
import random
from dataclasses import dataclass
from itertools import count

import pytest

from feed_assets_tests.samples import vtt
from feed_assets_tests.sources.files.folder_source import speech, traces

# Few names, so that namesakes and reused places are common.
FOLDERS = ["a/Season 1", "b/Season 1", "a/transcripts", "b/transcripts", "c"]
STEMS = ["episode 1", "episode 2", "episode 11", "intro [Documentary]"]
WRITERS = {
    "vtt": lambda text: vtt([text]),
    "srt": lambda text: f"1\n00:00:00,000 --> 00:00:05,000\n{text}\n",
    "txt": str,
}


@dataclass(eq=False)
class Episode:
    place: str | None
    suffix: str
    subject: str
    video_id: str | None = None
    is_forgotten: bool = False

    @property
    def name(self):
        return f"{self.place}.{self.suffix}"


class Library:
    """What a person does to their files, and what they then expect."""

    def __init__(self, source, seed):
        self.source, self.chance = source, random.Random(seed)
        self.episodes = []
        self._numbers = count()
        # Since the last run. A file that changes both its place and its words is a new video, by design.
        self._edited, self._moved, self._left = set(), set(), set()
        # A deleted file keeps its place.
        self._kept_places = set()

    def _present(self, without=()):
        return [episode for episode in self.episodes if episode.place and episode not in without]

    def _free_places(self):
        taken = {episode.place for episode in self._present()} | self._left | self._kept_places
        return [place for folder in FOLDERS for stem in STEMS if (place := f"{folder}/{stem}") not in taken]

    def _write(self, episode):
        self.source.write(episode.name, WRITERS[episode.suffix](speech(episode.subject)))

    def _subject(self):
        return f"topic{next(self._numbers)}x"

    def _pick(self, choices):
        return [self.chance.choice(choices)] if choices else []

    def add(self):
        for place in self._pick(self._free_places()):
            self.episodes.append(Episode(place, self.chance.choice(list(WRITERS)), self._subject()))
            self._write(self.episodes[-1])

    def edit(self):
        for episode in self._pick(self._present(without=self._moved)):
            episode.subject = self._subject()
            self._edited.add(episode)
            self._write(episode)

    def _move(self, episode, place):
        self.source.move(episode.name, f"{place}.{episode.suffix}")
        self._left.add(episode.place)
        self._moved.add(episode)
        episode.place = place

    def move(self):
        for episode in self._pick(self._present(without=self._edited)):
            for place in self._pick(self._free_places()):
                self._move(episode, place)

    def move_folder(self):
        old, new = self.chance.sample(FOLDERS, 2)
        moves = {e: e.place.replace(old, new, 1) for e in self._present() if e.place.startswith(f"{old}/")}
        if self._edited.isdisjoint(moves) and set(moves.values()) <= set(self._free_places()):
            for episode, place in moves.items():
                self._move(episode, place)

    def convert(self):
        for episode in self._pick(self._present()):
            (self.source.root / episode.name).unlink()
            episode.suffix = self.chance.choice(list(WRITERS))
            self._write(episode)

    def delete(self):
        for episode in self._pick([e for e in self._present(without=self._edited | self._moved) if e.video_id]):
            (self.source.root / episode.name).unlink()
            self._kept_places.add(episode.place)
            episode.place = None

    def forget(self):
        self.check()
        for episode in self._pick([episode for episode in self.episodes if not episode.is_forgotten]):
            self.source.forget(episode.video_id)
            episode.is_forgotten = True

    def check(self):
        self.source.run()
        subjects = self.source.subjects()
        wanted = [episode for episode in self.episodes if not episode.is_forgotten]
        assert sorted(subjects.values(), key=str) == sorted(episode.subject for episode in wanted)
        for episode in wanted:
            episode.video_id = episode.video_id or self.source.id_of(episode.subject)
            assert subjects.get(episode.video_id) == episode.subject
        assert self.source.rows("select detail from failures") == []
        assert self.source.rows("select url from videos where url is not null") == []
        self._edited, self._moved, self._left = set(), set(), set()


@pytest.mark.parametrize("seed", range(int(os.environ.get("FEED_CHANGE_SEEDS", "2"))))
def test_nothing_is_lost_doubled_or_revived(source, seed):
    library = Library(source, seed)
    weights = {"add": 4, "edit": 4, "move": 5, "move_folder": 3, "convert": 2, "delete": 1, "forget": 1.5, "check": 3}
    for action in ["add"] * 4 + library.chance.choices(list(weights), list(weights.values()), k=40):
        print(action, [(episode.name, episode.subject, episode.is_forgotten) for episode in library.episodes])
        getattr(library, action)()
    library.check()

    source.workspace.store.close()
    assert traces(source.workspace.root, *(e.subject for e in library.episodes if e.is_forgotten)) == []
