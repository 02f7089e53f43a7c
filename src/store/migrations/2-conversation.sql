-- JSON: those that its policy named when it was last read.
ALTER TABLE repositories ADD COLUMN maintainers TEXT;

-- Pull requests in which the bot may have been spoken to.
CREATE TABLE conversations (
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    -- As for a pull request's look; 0 is "with the next look".
    ticket INTEGER NOT NULL DEFAULT 0,
    due INTEGER,
    setbacks INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    -- Earlier comments were written while the repository was switched off.
    deaf_until INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (repository, number)
) STRICT;

CREATE INDEX conversations_due ON conversations (due) WHERE due IS NOT NULL;

-- One for each comment that speaks to the bot, so that none is acted on twice.
CREATE TABLE commands (
    comment INTEGER PRIMARY KEY,
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    person INTEGER NOT NULL,
    heard INTEGER NOT NULL,
    -- 'granted' counts against the limits; past them it is 'warned' once, and then 'dropped'.
    admission TEXT NOT NULL,
    -- JSON: what is left to do; NULL once done.
    work TEXT,
    awaits_model INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX commands_pull ON commands (repository, number);
CREATE INDEX commands_person ON commands (person, heard);
CREATE INDEX commands_question ON commands (comment) WHERE awaits_model;

-- An answer holds the repository's content.
CREATE TRIGGER switching_off_drops_commands AFTER DELETE ON repositories BEGIN
    UPDATE commands SET work = NULL, awaits_model = 0 WHERE repository = OLD.id;
END;

-- Every finding that was posted, and how it was received. It holds no code.
CREATE TABLE remarks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    finding INTEGER NOT NULL,
    repository_name TEXT NOT NULL,
    rule TEXT NOT NULL,
    print TEXT NOT NULL,
    context TEXT NOT NULL,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    fixed INTEGER NOT NULL,
    posted INTEGER NOT NULL,
    -- The forge's id, looked up when first needed.
    comment INTEGER,
    -- When its reactions were last read; NULL if they do not count: it has no comment, it was
    -- ignored, or the decision was forgotten.
    polled INTEGER,
    -- Who declined it. A thumbs-down has no reason.
    declined_by TEXT,
    reason TEXT,
    UNIQUE (repository, number, finding)
) STRICT;

CREATE INDEX remarks_print ON remarks (repository, print);

ALTER TABLE jobs ADD COLUMN model_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN tokens_in INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN tokens_out INTEGER NOT NULL DEFAULT 0;

-- The last jobs that ran their course.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    head TEXT NOT NULL,
    noted INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    model_ms INTEGER NOT NULL,
    tokens_in INTEGER NOT NULL,
    tokens_out INTEGER NOT NULL,
    -- JSON
    outcome TEXT NOT NULL
) STRICT;
