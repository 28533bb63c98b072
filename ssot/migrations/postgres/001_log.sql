-- Times are microseconds since 1970, UTC. Text that is ordered or searched has
-- the collation "C", so that it compares as in SQLite whatever the server's locale.

CREATE TABLE projects (
    id       TEXT COLLATE "C" PRIMARY KEY,
    last_seq BIGINT NOT NULL
);

CREATE TABLE streams (
    id         TEXT COLLATE "C" PRIMARY KEY,
    project    TEXT COLLATE "C" NOT NULL,
    kind       TEXT NOT NULL CHECK (kind IN ('consult', 'task', 'record')),
    length     INTEGER NOT NULL CHECK (length > 0),
    head       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    state      TEXT NOT NULL,
    status     TEXT NOT NULL,
    round      INTEGER NOT NULL CHECK (round BETWEEN 0 AND 3),
    trigger_id TEXT NOT NULL,
    advisor    TEXT COLLATE "C" NOT NULL,
    artifact   TEXT COLLATE "C" NOT NULL,
    gate       TEXT NOT NULL,
    branch     TEXT COLLATE "C" NOT NULL,
    verdict    TEXT NOT NULL,
    title      TEXT COLLATE "C" NOT NULL
);
CREATE INDEX streams_by_time ON streams (project, kind, updated_at, id);
CREATE INDEX streams_by_state ON streams (project, kind, state, updated_at, id);
CREATE INDEX streams_as_tasks ON streams (project, updated_at, id) WHERE status <> '';

-- data is text and not jsonb, which would rewrite the bytes that were hashed.
CREATE TABLE events (
    project    TEXT COLLATE "C" NOT NULL,
    seq        BIGINT NOT NULL,
    stream     TEXT COLLATE "C" NOT NULL,
    n          INTEGER NOT NULL CHECK (n > 0),
    time       BIGINT NOT NULL,
    name       TEXT NOT NULL,
    from_state TEXT NOT NULL,
    to_state   TEXT NOT NULL,
    round      INTEGER NOT NULL CHECK (round BETWEEN 0 AND 3),
    actor      TEXT NOT NULL,
    hash       TEXT NOT NULL,
    data       TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (project, seq),
    UNIQUE (stream, n)
);

CREATE FUNCTION refuse_to_change_the_log() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$;

CREATE TRIGGER events_are_not_edited
BEFORE UPDATE OF stream, n, time, name, from_state, to_state, round, actor, hash, data ON events
EXECUTE FUNCTION refuse_to_change_the_log();

CREATE TRIGGER events_are_not_deleted BEFORE DELETE OR TRUNCATE ON events
EXECUTE FUNCTION refuse_to_change_the_log();

-- A claim holds an artifact's name, which may be too long for a B-tree.
CREATE TABLE claims (
    stream  TEXT COLLATE "C" NOT NULL,
    claim   TEXT COLLATE "C" NOT NULL,
    project TEXT COLLATE "C" NOT NULL
);
CREATE INDEX claims_by_stream ON claims (stream);
CREATE INDEX claims_by_claim ON claims USING hash (claim);
