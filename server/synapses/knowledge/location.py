"""The knowledge database of a project, wherever it is by now: the folder can change under a running server."""

import logging
import threading
from contextlib import closing
from pathlib import Path

from synapses.knowledge.paths import inode_of, locate_database, location_stamp
from synapses.knowledge.recovery.keeper import Keeper, Offer
from synapses.knowledge.repository import file_stamp
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.model.errors import UserError

_COPIED_AT_ONCE_BYTES = 1_000_000
_DELAY_SECONDS = 5


def open_database(root: Path) -> "ProjectDatabase":
    """Touches nothing until it is used."""
    return ProjectDatabase(root)


class ProjectDatabase(KnowledgeDatabase):
    def __init__(self, root: Path) -> None:
        self.location = locate_database(root)
        super().__init__(self.location.database)
        self.snapshot_problem = ""
        """Why the latest snapshot could not be taken. The database itself works."""
        self.recovery_problem = ""
        """Why the database may lack something that a snapshot holds."""
        self._keeper: Keeper | None = None
        self._stamp: object = None
        self._state: object = None
        self._settling = threading.RLock()
        self._timer_lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def offers(self) -> list[Offer]:
        return self._settled_keeper().offers()

    def spread_erasures(self) -> None:
        self.flush()
        self.empty_log()
        self._settled_keeper().spread_erasures()

    def restore(self, snapshot: Path | None) -> tuple[Path, Path | None]:
        """Returns the snapshot that was used, and where the database that it replaced now is."""
        with self._settling, closing(KnowledgeDatabase(self.path)) as database:
            self.close()
            restored = Keeper(self.location).restore(database, snapshot)
            self._stamp = self._state = None
        self.settle()
        return restored

    def settle(self, *, thoroughly: bool = False) -> None:
        root = self.location.root
        stamp = location_stamp(root)
        if not thoroughly and self._stamp == (stamp, inode_of(self.path)):
            return
        with self._settling:
            self.location = locate_database(root)
            self.path = self.location.database
            # Taken first, so that a change during the work leads to another round.
            state = self._present_state()
            if self._state != (state, inode_of(self.path)) or (thoroughly and not self.path.exists()):
                self._catch_up()
                self._state = state, inode_of(self.path)
            self._stamp = stamp, inode_of(self.path)

    def has_moved(self) -> bool:
        return locate_database(self.location.root).database != self.path

    def written(self) -> None:
        """A small database is copied at once. A large one is copied shortly, once for a whole burst of writes."""
        if (stamp := file_stamp(self.path)) and stamp[1] < _COPIED_AT_ONCE_BYTES:
            self._take_snapshot()
            return
        with self._timer_lock:
            if self._timer is None:
                self._timer = threading.Timer(_DELAY_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._timer_lock:
            timer, self._timer = self._timer, None
            if timer:
                timer.cancel()
                self._take_snapshot()

    def close(self) -> None:
        self.flush()
        super().close()

    def _present_state(self) -> object:
        """All that bears on which snapshots are this project's."""
        repository = self.location.repository
        git = repository and (repository.head_stamp(), file_stamp(repository.common_folder / "config"))
        return self.path, inode_of(self.location.root), git

    def _catch_up(self) -> None:
        self.flush()
        self._keeper = Keeper(self.location)
        try:
            self._keeper.catch_up()
            self.recovery_problem = ""
        except UserError as error:
            # With no database, going on would look like a project that has no knowledge.
            if not self.path.exists():
                raise
            self.recovery_problem = f"Knowledge and its snapshots may be out of step. {error}"

    def _settled_keeper(self) -> Keeper:
        self.settle()
        return self._keeper or Keeper(self.location)

    def _take_snapshot(self) -> None:
        keeper = self._keeper or Keeper(self.location)
        try:
            try:
                keeper.take_snapshot()
            finally:
                # The folder may have been deleted since the write. The next use takes in what was rescued.
                if self.rescue(keeper.keep_deleted):
                    self._stamp = self._state = None
        except UserError as error:
            cause = error.__cause__ or error
            self.snapshot_problem = (
                f"No snapshot could be taken ({cause}), so deleting the folder would lose knowledge."
            )
            logging.getLogger(__name__).warning("%s", self.snapshot_problem)
        else:
            self.snapshot_problem = ""
