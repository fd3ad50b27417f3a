"""Give each group of files its video and channel, and put what it says in place of what was said before."""

from collections import defaultdict
from pathlib import Path

from feed_assets.sources.files.identity import Group, Identities, is_made_up
from feed_assets.sources.files.import_state import ImportState
from feed_assets.sources.files.known_files import is_nameless
from feed_assets.sources.files.outcomes import PassedOver
from feed_assets.sources.files.tombstones import Mark, folder_mark, place_mark
from feed_assets.sources.records import Profile, named_channel_id
from feed_assets.sources.youtube.ids_in_names import looks_like_id
from feed_assets.sources.youtube.references import is_video_id, link_to_youtube
from feed_assets.store.session import Session
from feed_assets.store.tables.registry import FORGOTTEN, VIDEO_ALIASES


class GroupWriter:
    def __init__(self, state: ImportState) -> None:
        self._state = state

    def write(self, db: Session, groups: list[Group]) -> None:
        state = self._state
        identities = Identities(db, groups, state.tombstones)
        identities.settle()
        earlier_ids = {path: state.known.get(path)["video_id"] for group in groups for path in group.paths}
        self._keep_out(db, [group for group in groups if group.is_forgotten])
        groups = [g for g in groups if not g.is_forgotten]
        video_ids_in: dict[Path, list[str]] = defaultdict(list)
        for group in groups:
            video_ids_in[group.place.home] += filter(None, [group.video_id])
            for row in group.left_behind:
                if row["row_count"] is None and row["path"] not in earlier_ids:
                    state.known.remove(row["path"])
        for group in groups:
            place = group.place
            stated_channel_id = next(filter(None, (reading.seen.channel_id for reading in group.readings)), None)
            channel_id = stated_channel_id or place.channel_id
            if not channel_id or not group.video_id:
                home_channel_id = state.folder_channels.id_of(place.home, video_ids_in[place.home])
                channel_id = channel_id or home_channel_id
                group.video_id = group.video_id or identities.new_id(group, home_channel_id)
            self._withdraw_earlier(group, earlier_ids, identities)
            self._add(db, group, channel_id, is_channel_stated=bool(stated_channel_id))
        kept = [{"other_id": other, "video_id": i, "is_stated": True} for other, i in identities.kept_ids.items()]
        db.insert_new(VIDEO_ALIASES, kept)

    def _keep_out(self, db: Session, groups: list[Group]) -> None:
        """Their present words and places are marked too, so that they stay forgotten through further changes."""
        state = self._state
        marks: dict[str, Mark] = {}
        for group in groups:
            place = group.place
            marks |= dict.fromkeys(group.words, Mark.WORDS) | {place_mark(place.folder, place.stem): Mark.PLACE}
            is_of_forgotten_channel = state.tombstones.has(named_channel_id(place.home.name))
            for reading in group.readings:
                state.note_passed_over(str(reading.path), PassedOver.FORGOTTEN, reading.words_hash)
                if is_of_forgotten_channel and state.tombstones.covered_in_version_1(reading.path):
                    marks[folder_mark(place.home)] = Mark.FOLDER
        state.tombstones.add(db, marks)

    def _withdraw_earlier(self, group: Group, earlier_ids: dict[str, str | None], identities: Identities) -> None:
        """A video whose file now holds another video keeps what it has."""
        batch, video_id = self._state.batch, group.video_id
        assert video_id
        batch.withdraw(video_id, group.paths)
        for row in group.missing:
            # Captions that were converted and deleted keep their times only while the words are the same.
            if row["video_id"] == video_id and row["words_hash"] not in group.words and group.replaces(row):
                batch.withdraw(video_id, [row["path"]])
                self._state.known.remove(row["path"])
        if group.has_moved and group.earlier_id:
            origins = identities.origins_left_by(group)
            if group.earlier_id == video_id:
                batch.withdraw(video_id, origins)
            else:
                batch.correct(group.earlier_id, video_id, origins)
            return
        for path in group.paths:
            wrong_id = earlier_ids[path]
            if wrong_id and wrong_id != video_id and identities.was_mistaken_for(group, wrong_id):
                batch.correct(wrong_id, video_id, [path])

    def _add(self, db: Session, group: Group, channel_id: str, is_channel_stated: bool) -> None:
        state, place, video_id = self._state, group.place, group.video_id or ""
        stated_title = next(filter(None, (r.seen.video and r.seen.video.title for r in group.readings)), None)
        linked_id = group.stated_id or (video_id if looks_like_id(video_id) and not is_made_up(video_id) else "")
        for reading in group.readings:
            seen, facts, path = reading.seen, reading.seen.video, str(reading.path)
            assert facts
            facts.is_channel_assumed |= seen.channel_id is None
            facts.title = facts.title or stated_title or place.title or (None if linked_id else place.folder.name)
            if not facts.published_at and place.published_at and not place.is_listed:
                facts.published_at = place.published_at
            if not facts.url and is_video_id(linked_id):
                link_to_youtube(facts, linked_id)
            facts.url = facts.url or facts.media_url
            if not is_channel_stated and place.channel_name:
                seen.profiles = [Profile(place.channel_name)]
            seen.video_id, seen.channel_id = video_id, seen.channel_id or channel_id
            if is_nameless(state.known.get(path)["path"] or ""):
                db.delete(FORGOTTEN, "forgotten_id", [place_mark(place.folder, place.stem)])
            state.batch.observations.append(seen)
            columns = {"video_id": video_id, "channel_id": seen.channel_id, "words_hash": reading.words_hash}
            state.note_read(path, columns)
        state.batch.words += [{"video_id": video_id, "words_hash": words} for words in group.words]
