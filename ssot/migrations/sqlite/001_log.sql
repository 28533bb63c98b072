-- Times are microseconds since 1970, UTC.

CREATE TABLE projects (
    id       TEXT PRIMARY KEY,
    last_seq INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE streams (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    kind       TEXT NOT NULL CHECK (kind IN ('consult', 'task', 'record')),
    length     INTEGER NOT NULL CHECK (length > 0),
    head       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    state      TEXT NOT NULL,
    status     TEXT NOT NULL,
    round      INTEGER NOT NULL CHECK (round BETWEEN 0 AND 3),
    trigger_id TEXT NOT NULL,
    advisor    TEXT NOT NULL,
    artifact   TEXT NOT NULL,
    gate       TEXT NOT NULL,
    branch     TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    title      TEXT NOT NULL
);
CREATE INDEX streams_by_time ON streams (project, kind, updated_at, id);
CREATE INDEX streams_by_state ON streams (project, kind, state, updated_at, id);
CREATE INDEX streams_as_tasks ON streams (project, updated_at, id) WHERE status <> '';

CREATE TABLE events (
    project    TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    stream     TEXT NOT NULL,
    n          INTEGER NOT NULL CHECK (n > 0),
    time       INTEGER NOT NULL,
    name       TEXT NOT NULL,
    from_state TEXT NOT NULL,
    to_state   TEXT NOT NULL,
    round      INTEGER NOT NULL CHECK (round BETWEEN 0 AND 3),
    actor      TEXT NOT NULL,
    hash       TEXT NOT NULL,
    data       TEXT NOT NULL,
    PRIMARY KEY (project, seq),
    UNIQUE (stream, n)
);

CREATE TRIGGER events_are_not_edited
BEFORE UPDATE OF stream, n, time, name, from_state, to_state, round, actor, hash, data ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER events_are_not_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TABLE claims (
    stream  TEXT NOT NULL,
    claim   TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (stream, claim)
) WITHOUT ROWID;
CREATE INDEX claims_by_claim ON claims (project, claim);
