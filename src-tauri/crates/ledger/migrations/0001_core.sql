-- Columns hold what queries filter on. The rest of a record is JSON in `body`.

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    in_turn INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX conversations_by_use ON conversations (updated_at) WHERE title != '';
CREATE INDEX conversations_in_turn ON conversations (id) WHERE in_turn;

CREATE TABLE lines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX lines_by_conversation ON lines (conversation, id);

CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    call_key TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (conversation, call_key)
);

CREATE TABLE tickets (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    plan TEXT NOT NULL,
    status TEXT NOT NULL,
    report TEXT,
    body TEXT NOT NULL
);
CREATE INDEX tickets_by_conversation ON tickets (conversation, plan);
CREATE INDEX tickets_open ON tickets (number) WHERE status IN ('queued', 'working', 'waiting');

CREATE TABLE grants (
    ticket TEXT PRIMARY KEY REFERENCES tickets (id) ON DELETE CASCADE,
    body TEXT NOT NULL,
    revoked_at INTEGER
) WITHOUT ROWID;
CREATE TRIGGER grants_never_widen BEFORE UPDATE ON grants
WHEN new.body != old.body OR old.revoked_at IS NOT NULL
BEGIN
    SELECT RAISE(ABORT, 'a grant can only be revoked');
END;

-- `transcript` is a ticket's id, or the conversation's for the assistant.
CREATE TABLE entries (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    transcript TEXT NOT NULL,
    position INTEGER NOT NULL,
    compacted INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (conversation, transcript, position)
);
CREATE INDEX entries_compacted ON entries (transcript, position) WHERE compacted;

-- What the assistant has not read yet. A row goes in the transaction that puts it in her transcript.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    wakes INTEGER NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX notices_by_conversation ON notices (conversation);

CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    body TEXT NOT NULL,
    exchange TEXT NOT NULL
);
CREATE INDEX model_calls_by_conversation ON model_calls (conversation);

-- Kept apart from the calls, so that deleting a conversation does not refill the day's budget.
CREATE TABLE days (
    day TEXT PRIMARY KEY,
    body TEXT NOT NULL
) WITHOUT ROWID;
