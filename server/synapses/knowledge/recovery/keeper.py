"""Brings a project's database and its snapshots into step. A snapshot is replaced only by one that holds all of it."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import apsw
import attrs

from synapses.knowledge.paths import Location, locate_database, private_database
from synapses.knowledge.recovery import snapshots
from synapses.knowledge.recovery.origin import Checkout
from synapses.knowledge.recovery.snapshots import Snapshot, all_snapshots, contents_at, read_origin
from synapses.knowledge.store import transfer
from synapses.knowledge.store.database import KnowledgeDatabase, explaining_failures, reading_copy
from synapses.knowledge.store.erasures import ERASED
from synapses.knowledge.store.files import copy_database, exclusive_draft, move_aside
from synapses.knowledge.store.transfer import NO_CONTENTS
from synapses.model.errors import UserError
from synapses.store.database import remove_database


class Offer(NamedTuple):
    """A snapshot that may be of this project, and that only a person can decide on."""

    snapshot: Snapshot
    records: int
    rules: int


class Keeper:
    """For one state of the project's folder. It has connections of its own, and raises only UserError."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._path = location.database
        own = self._own_snapshot()
        self._origin = read_origin(own) if own else None
        self._checkout = Checkout(location, self._origin)

    def catch_up(self) -> None:
        """Takes in whatever this project's snapshots hold and its database lacks."""
        with explaining_failures(self._path):
            self._leave_a_stranger()
            is_new = not self._path.exists()
            found = self._of_this_project(other_clones=is_new)
            sources = self._sources(found)
            if is_new and not sources:
                return
            with closing(KnowledgeDatabase(self._path)) as database:
                if is_new:
                    database.start_from(sources[0])
                # Taking the snapshot sees to the database's own.
                own = None if is_new else self._own_snapshot()
                failures = [error for source in sources if source != own and (error := _try_to_merge(source, database))]
            self.take_snapshot(only_if_behind=True)
            if failures:
                raise failures[0]
            for snapshot in found:
                self._remove_if_left_behind(snapshot)

    def take_snapshot(self, *, only_if_behind: bool = False) -> None:
        with explaining_failures(self._path):
            path = snapshots.snapshot_path(self._path)
            if only_if_behind and self._is_current(path):
                if path.exists():
                    self._describe(path)
                return
            with exclusive_draft(path) as draft:
                self._make_way(path)
                self._describe(path)
                copy_database(self._path, draft)
                os.replace(draft, path)

    def keep_deleted(self, connection: apsw.Connection) -> None:
        snapshots.add_snapshot(connection, self._origin or self._checkout.describe())

    def spread_erasures(self) -> None:
        """Other clones of the project find them in their own snapshots."""
        with explaining_failures(self._path):
            deletions = {name for name in contents_at(self._path).deletions if name.startswith(ERASED)}
            for snapshot in self._of_this_project(other_clones=True, replaced=True):
                snapshots.erase_from(snapshot.path, deletions)

    def restore(self, database: KnowledgeDatabase, named: Path | None) -> tuple[Path, Path | None]:
        """Returns the snapshot that was used, and where the database that it replaced now is."""
        found = self._of_this_project(other_clones=True)
        if not named and not found:
            others = "".join(f"\n  {each.path} (of {each.origin.root})" for each in all_snapshots()[:20])
            raise UserError(
                f"This project has no snapshot. To start afresh, move {self._path} away."
                + (f" To use another project's, name it:{others}" if others else "")
            )
        # They would be merged in again, and the user has asked to go back.
        passed_over = [each for each in found if named and not self._is_another_clone(each)]
        source = named or found[0].path
        aside = database.replace_with(source)
        with explaining_failures(self._path):
            for snapshot in passed_over:
                if not snapshot.path.samefile(source):
                    snapshots.set_aside(snapshot.path, attrs.evolve(snapshot.origin, replaced=True))
        return source, aside

    def offers(self) -> list[Offer]:
        own = contents_at(self._path) if self._path.exists() else NO_CONTENTS
        found: list[Offer] = []
        offered: list[transfer.Contents] = []
        for snapshot in all_snapshots():
            if snapshot.origin.replaced or not self._checkout.resembles(snapshot.origin):
                continue
            # A project with records of its own has no use for those of its starter's other children.
            if own.versions and not (self._checkout.is_at(snapshot.origin) or not snapshot.is_in_use()):
                continue
            theirs = contents_at(snapshot.path)
            offer = Offer(snapshot, len(theirs.records_beyond(own)), len(theirs.rules_beyond(own)))
            if (offer.records or offer.rules) and all(theirs.adds_to(newer) for newer in offered):
                found.append(offer)
                offered.append(theirs)
        return found

    def _of_this_project(self, *, other_clones: bool, replaced: bool = False) -> list[Snapshot]:
        """Those taken in this folder come first, and then the newest."""
        own, found = self._own_snapshot(), []
        for snapshot in all_snapshots():
            origin = snapshot.origin
            if origin.replaced and not replaced:
                continue
            if not self._checkout.is_project_of(origin, same_database=snapshot.path == own):
                continue
            if self._is_another_clone(snapshot):
                # Its remote may have been changed since.
                now = Checkout(locate_database(Path(origin.root)), origin)
                if not other_clones or not self._checkout.is_project_of(now.describe()):
                    continue
            found.append(snapshot)
        return sorted(found, key=lambda each: not self._checkout.is_at(each.origin))

    def _is_another_clone(self, snapshot: Snapshot) -> bool:
        is_here = snapshot.database in (self._path, self._location.alternative)
        return not is_here and not self._checkout.is_folder_of(snapshot.origin) and snapshot.is_in_use()

    def _sources(self, found: list[Snapshot]) -> list[Path]:
        """A database that stayed behind comes before its snapshot, which can be a few seconds older."""
        paths = []
        for snapshot in sorted(found, key=lambda each: not each.origin.marks):
            if snapshot.database != self._path and not self._is_another_clone(snapshot) and snapshot.has_database():
                paths.append(snapshot.database)
            paths.append(snapshot.path)
        return list(dict.fromkeys([*paths, *self._alternative()]))

    def _alternative(self) -> Iterator[Path]:
        """One in the data folder is known only by its path, so where it has a snapshot, that decides."""
        path = self._location.alternative
        if path and path.exists():
            is_in_git_folder = path != private_database(self._location.root)
            if is_in_git_folder or (
                not read_origin(snapshots.snapshot_path(path)) and contents_at(path).adds_to(NO_CONTENTS)
            ):
                yield path

    def _leave_a_stranger(self) -> None:
        """A database in the data folder is known by a path, at which there may now be another project."""
        own = self._own_snapshot()
        origin = read_origin(own) if own and self._path == private_database(self._location.root) else None
        if origin and self._location.root.exists() and not self._checkout.is_project_of(origin, same_database=True):
            self._checkout = Checkout(self._location)
            move_aside(self._path)

    def _describe(self, snapshot: Path) -> None:
        """A folder that is half deleted or half cloned says less of itself, and the fuller description stays."""
        earlier, now = read_origin(snapshot), self._checkout.describe()
        lacks_history = earlier and earlier.first_commit and not now.first_commit and now.remote <= earlier.remote
        self._origin = earlier if earlier and (lacks_history or now.folder_inode is None) else now
        snapshots.write_origin(snapshot, self._origin)

    def _is_current(self, snapshot: Path) -> bool:
        own = contents_at(self._path)
        try:
            return own == (contents_at(snapshot) if snapshot.exists() else NO_CONTENTS)
        except UserError:
            return False

    def _make_way(self, path: Path) -> None:
        """Sees that nothing is lost by writing over the snapshot."""
        if not path.exists():
            return
        origin, own = read_origin(path), contents_at(self._path)
        try:
            theirs = contents_at(path)
        except UserError:
            snapshots.set_aside(path, None)
            return
        if not theirs.adds_to(own):
            return
        if origin and not self._checkout.is_project_of(origin, same_database=True):
            snapshots.set_aside(path, origin)
        else:
            with closing(KnowledgeDatabase(self._path)) as database:
                _merge(path, database)

    def _remove_if_left_behind(self, snapshot: Snapshot) -> None:
        """What was kept under the folder's former path must not go to the next project there."""
        origin, database = snapshot.origin, snapshot.database
        is_alternative = database == self._location.alternative
        has_moved = not origin.in_git if is_alternative else self._checkout.is_folder_of(origin)
        if database == self._path or not has_moved:
            return
        # Windows refuses while another process has it open. Then it is tried again next time.
        with suppress(PermissionError):
            if database == private_database(Path(origin.root)) and snapshot.has_database():
                former, present = KnowledgeDatabase(database), KnowledgeDatabase(self._path)
                # With the lock held, a write that was under way has ended, and a later one sees the new place.
                with closing(former), closing(present), former.writing():
                    _merge(database, present)
                remove_database(database)
                self.take_snapshot(only_if_behind=True)
            snapshots.remove_snapshot(snapshot.path)

    def _own_snapshot(self) -> Path | None:
        """None if there is no database, or none that can be read: using it will say so."""
        with suppress(UserError):
            return snapshots.snapshot_path(self._path) if self._path.exists() else None
        return None


def _try_to_merge(source: Path, database: KnowledgeDatabase) -> UserError | None:
    """One bad snapshot must not keep out the others."""
    try:
        _merge(source, database)
    except UserError as error:
        # Another process may have taken it in and removed it.
        return error if source.exists() else None
    return None


def _merge(source: Path, database: KnowledgeDatabase) -> None:
    own = contents_at(database.path)
    with reading_copy(source) as theirs:
        if not (contents := transfer.contents_of(theirs)).adds_to(own):
            return
        tables = transfer.lasting_rows(theirs)
    with database.writing() as connection:
        transfer.merge(connection, tables, same_project=True)
    if contents.deletions - own.deletions:
        database.empty_log()
