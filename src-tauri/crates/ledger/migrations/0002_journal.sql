-- One row for each call that changed files. `steps` is JSON that only the tools crate reads.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ticket TEXT NOT NULL REFERENCES tickets (id) ON DELETE CASCADE,
    call_key TEXT NOT NULL,
    progress TEXT NOT NULL,
    shown INTEGER NOT NULL,
    expired INTEGER NOT NULL DEFAULT 0,
    saved_bytes INTEGER NOT NULL,
    at INTEGER NOT NULL,
    result TEXT NOT NULL,
    steps TEXT NOT NULL,
    UNIQUE (ticket, call_key)
);
CREATE INDEX changes_kept ON changes (ticket, progress, at, saved_bytes) WHERE NOT expired;

-- The version of each file that a writer last read or wrote.
CREATE TABLE versions_read (
    ticket TEXT NOT NULL REFERENCES tickets (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (ticket, path)
) WITHOUT ROWID;

-- Lasting choices from prompts. One with no ticket holds in its folder until it is revoked.
CREATE TABLE allowances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ticket TEXT REFERENCES tickets (id) ON DELETE CASCADE,
    folder TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    at INTEGER NOT NULL
);
