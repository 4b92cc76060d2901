"""The knowledge database's schema, as the steps that lead to it from nothing.

A released step never changes. To change the schema, add a step, and a fixture in tests/knowledge/fixtures.
"""

APPLICATION_ID = 0x53594E4B

_RECORD_STATE = """
    kind TEXT NOT NULL CHECK (kind IN ('memory', 'note', 'episode', 'gap', 'decision', 'link', 'plan', 'task')),
    title TEXT NOT NULL, content TEXT NOT NULL, status TEXT NOT NULL, author TEXT NOT NULL, editor TEXT NOT NULL,
    created REAL NOT NULL CHECK (created BETWEEN 0 AND 3e10), updated REAL NOT NULL CHECK (updated BETWEEN 0 AND 3e10),
    version INTEGER NOT NULL, tags TEXT NOT NULL, targets TEXT NOT NULL, plan TEXT NOT NULL, depends_on TEXT NOT NULL,
    assignee TEXT NOT NULL, branch TEXT NOT NULL, forgotten INTEGER NOT NULL"""

_VERSION_1 = f"""
CREATE TABLE facts(name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
INSERT INTO facts VALUES ('identity', lower(hex(randomblob(8))));

CREATE TABLE records(id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE, {_RECORD_STATE}) STRICT;
CREATE INDEX records_by_kind ON records(kind, forgotten, updated);
CREATE INDEX open_tasks ON records(id) WHERE kind = 'task' AND status != 'done';
CREATE TABLE record_history(id INTEGER NOT NULL, uid TEXT NOT NULL, {_RECORD_STATE}, UNIQUE (uid, updated)) STRICT;

CREATE VIRTUAL TABLE record_search USING fts5(
    title, content, labels, kind, content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2');

CREATE TABLE anchors(
    uid TEXT NOT NULL, target TEXT NOT NULL, key TEXT NOT NULL, file TEXT NOT NULL, name TEXT NOT NULL,
    kind TEXT NOT NULL, fingerprint INTEGER NOT NULL, sketch TEXT NOT NULL, lookalikes TEXT NOT NULL,
    vouched INTEGER NOT NULL, UNIQUE (uid, target, key, fingerprint)) STRICT;
CREATE INDEX anchors_by_file ON anchors(file);
CREATE INDEX anchors_by_key ON anchors(key);
CREATE INDEX anchored_paths ON anchors(key, kind) WHERE kind IN ('file', 'package');
CREATE INDEX anchors_by_name ON anchors(name);
CREATE INDEX anchors_by_fingerprint ON anchors(fingerprint);

CREATE TABLE agents(
    name TEXT PRIMARY KEY, client TEXT NOT NULL, last_seen REAL NOT NULL, read_until REAL NOT NULL) STRICT;
CREATE TABLE visits(
    agent TEXT NOT NULL, worktree TEXT NOT NULL, at REAL NOT NULL, branch TEXT NOT NULL, head TEXT NOT NULL,
    files TEXT NOT NULL, PRIMARY KEY (agent, worktree)) STRICT;
CREATE TABLE requests(
    agent TEXT NOT NULL, tool TEXT NOT NULL, subject TEXT NOT NULL, at REAL NOT NULL, UNIQUE (agent, at, tool)) STRICT;
CREATE TABLE claims(
    agent TEXT NOT NULL, scope TEXT NOT NULL, reason TEXT NOT NULL, branch TEXT NOT NULL, created REAL NOT NULL,
    expires REAL NOT NULL, PRIMARY KEY (agent, scope)) STRICT;
CREATE TABLE events(
    at REAL NOT NULL, agent TEXT NOT NULL, kind TEXT NOT NULL, recipient TEXT NOT NULL, text TEXT NOT NULL,
    UNIQUE (at, agent)) STRICT;
CREATE INDEX messages ON events(at) WHERE kind = 'message';

CREATE TABLE questions(text TEXT PRIMARY KEY, times INTEGER NOT NULL, at REAL NOT NULL) STRICT;
CREATE TABLE edge_evidence(
    intent TEXT NOT NULL, edge TEXT NOT NULL, shown REAL NOT NULL CHECK (shown >= 0),
    edited REAL NOT NULL CHECK (edited >= 0), at REAL NOT NULL, PRIMARY KEY (intent, edge)) STRICT;

CREATE TABLE dynamic_rules(
    id TEXT PRIMARY KEY, definition TEXT NOT NULL CHECK (json_valid(definition)), author TEXT NOT NULL,
    created_at REAL NOT NULL) STRICT;
CREATE TABLE violation_log(
    id INTEGER PRIMARY KEY, worktree TEXT NOT NULL, rule TEXT NOT NULL, file TEXT NOT NULL, subject TEXT NOT NULL,
    message TEXT NOT NULL, first_seen REAL NOT NULL, fixed_at REAL) STRICT;
CREATE UNIQUE INDEX open_violations ON violation_log(worktree, rule, file, subject) WHERE fixed_at IS NULL;
"""

MIGRATIONS = [_VERSION_1]
"""The step at position N leads from version N to version N + 1."""
