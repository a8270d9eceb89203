-- Threads on other services, what was written in them, and the replies that go back.

-- Several threads share a conversation when its ticket has opened one, as with an issue and its pull request.
CREATE TABLE threads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    conversation TEXT REFERENCES conversations ON DELETE SET NULL,
    subscribed INTEGER NOT NULL DEFAULT TRUE,
    -- When its latest request to stop was written, by the service's clock.
    stopped_at INTEGER NOT NULL DEFAULT 0,
    UNIQUE (channel, key)
);
CREATE INDEX threads_by_conversation ON threads (conversation) WHERE conversation IS NOT NULL;

-- `stage` is 'queued' or 'read' while the assistant decides on it, and otherwise null.
-- `text` is empty for her own messages and erased ones, which nothing shows.
CREATE TABLE thread_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread INTEGER NOT NULL REFERENCES threads,
    key TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL,
    url TEXT,
    reply_to TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    opens INTEGER NOT NULL,
    addressed INTEGER NOT NULL,
    decision TEXT NOT NULL DEFAULT 'observed',
    reason TEXT,
    tickets TEXT NOT NULL DEFAULT '[]',
    stage TEXT,
    handed_back INTEGER NOT NULL DEFAULT FALSE,
    line INTEGER REFERENCES lines ON DELETE SET NULL,
    UNIQUE (thread, key)
);
CREATE INDEX thread_messages_by_line ON thread_messages (line) WHERE line IS NOT NULL;
CREATE INDEX thread_messages_in_triage ON thread_messages (thread) WHERE stage IS NOT NULL;

CREATE TABLE outside_conversations (
    conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    -- The message that her next reply follows.
    answering INTEGER NOT NULL,
    -- From a stop until she reads a later message, she can neither speak nor open tickets.
    halted INTEGER NOT NULL DEFAULT FALSE
) WITHOUT ROWID;

-- The rows stay, so that a redelivery is still known for one.
CREATE TRIGGER thread_erased BEFORE DELETE ON conversations
BEGIN
    UPDATE thread_messages SET text = '', reason = NULL, tickets = '[]', stage = NULL
    WHERE thread IN (SELECT id FROM threads WHERE conversation = old.id);
    UPDATE threads SET title = '' WHERE conversation = old.id;
END;

CREATE TABLE subscriptions (
    thread INTEGER NOT NULL REFERENCES threads,
    ticket TEXT NOT NULL REFERENCES tickets (id) ON DELETE CASCADE,
    owns INTEGER NOT NULL,
    -- Why the ticket stopped watching.
    dropped TEXT,
    PRIMARY KEY (ticket, thread)
) WITHOUT ROWID;
CREATE INDEX subscriptions_by_thread ON subscriptions (thread);

CREATE TRIGGER ticket_subscribed AFTER INSERT ON tickets
BEGIN
    INSERT INTO subscriptions (thread, ticket, owns) SELECT id, new.id, TRUE FROM threads
    WHERE conversation = new.conversation AND new.body ->> 'reviews' IS NULL;
END;

-- The window reads the ledger itself, so a reply there has arrived once it is committed.
CREATE TABLE outbox (
    line INTEGER PRIMARY KEY REFERENCES lines ON DELETE CASCADE,
    answers INTEGER,
    state TEXT NOT NULL,
    at INTEGER NOT NULL,
    progress TEXT NOT NULL DEFAULT '{}',
    problem TEXT
);
CREATE INDEX outbox_waiting ON outbox (line) WHERE state = 'waiting';
CREATE INDEX outbox_by_message ON outbox (answers) WHERE answers IS NOT NULL;

CREATE TRIGGER reply_queued AFTER INSERT ON lines WHEN new.kind = 'assistant'
BEGIN
    INSERT INTO outbox (line, answers, state, at)
    SELECT new.id, answering, iif(answering IS NULL, 'sent', 'waiting'), new.at
    FROM (SELECT 1) LEFT JOIN outside_conversations ON conversation = new.conversation;
END;

-- What a channel remembers between runs: how far it has read, and who holds each allowed name.
CREATE TABLE channel_marks (
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (channel, name)
) WITHOUT ROWID;
