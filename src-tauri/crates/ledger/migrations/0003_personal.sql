-- What the assistant knows of the person and keeps for them.

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    profile INTEGER NOT NULL,
    at INTEGER NOT NULL,
    line INTEGER REFERENCES lines ON DELETE SET NULL
);
CREATE INDEX memories_by_line ON memories (line);

-- The exchanges behind deleted memories. They stay in the chat, but the assistant's searches pass over them.
CREATE TABLE forgotten_lines (line INTEGER PRIMARY KEY REFERENCES lines ON DELETE CASCADE);

CREATE TABLE diary (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    line INTEGER,
    text TEXT NOT NULL,
    second_hand INTEGER NOT NULL,
    at INTEGER NOT NULL
);

-- Reminders up to `planned_at` have been dealt with, and the next is at `remind_at` for someone in `planned_zone`.
CREATE TABLE events (
    uid TEXT PRIMARY KEY,
    earliest INTEGER NOT NULL,
    latest INTEGER NOT NULL,
    remind_at INTEGER,
    planned_at INTEGER NOT NULL,
    planned_zone TEXT NOT NULL,
    rung TEXT,
    body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX events_reminding ON events (remind_at) WHERE remind_at IS NOT NULL;
CREATE INDEX events_rung ON events (rung) WHERE rung IS NOT NULL;

CREATE TABLE schedules (number INTEGER PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE proposals (id INTEGER PRIMARY KEY, body TEXT NOT NULL);

-- Filled after the fact, so that no message waits for it. Row ids are in the chat's order: a message's is its line's
-- id shifted by 10 bits, and a report's is its plan's line's, plus its place in that plan from 1.
CREATE VIRTUAL TABLE search USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2', columnsize = 0);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

CREATE TABLE unindexed_reports (number INTEGER NOT NULL);
CREATE TRIGGER report_added AFTER INSERT ON tickets WHEN new.report IS NOT NULL
BEGIN
    INSERT INTO unindexed_reports VALUES (new.number);
END;
CREATE TRIGGER report_changed AFTER UPDATE OF report ON tickets WHEN new.report IS NOT old.report
BEGIN
    INSERT INTO unindexed_reports VALUES (new.number);
END;
CREATE TRIGGER conversation_unindexed BEFORE DELETE ON conversations
BEGIN
    DELETE FROM search WHERE rowid IN (
        SELECT (lines.id << 10) + coalesce(key + 1, 0) FROM lines
        LEFT JOIN json_each(iif(kind = 'plan', body, '{}'), '$.tickets') WHERE conversation = old.id
    );
END;
