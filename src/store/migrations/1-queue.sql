-- Times are milliseconds since 1970. Repositories and authors go by the forge's ids.

-- Those last seen switched on.
CREATE TABLE repositories (
    id INTEGER PRIMARY KEY,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    -- That of its policy when it was last read.
    language TEXT,
    -- The forge's date of its last change when it was last indexed.
    indexed INTEGER
) STRICT;

CREATE TABLE pulls (
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    -- Not part of the backlog: every push is reviewed.
    followed INTEGER NOT NULL DEFAULT 0,
    -- Rises with every reason to look, so that none that arrives during a look is lost.
    ticket INTEGER NOT NULL DEFAULT 0,
    -- When to look next; NULL if there is no reason to.
    due INTEGER,
    -- When the oldest reason arrived that has not been looked into.
    noted INTEGER NOT NULL,
    -- Looks that failed in a row, and those of them that count against the job.
    setbacks INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    -- The forge's id of the last review request that a job took on.
    request INTEGER,
    -- JSON: the head and base that the last job ended on, how it ended, and what has been said.
    settled TEXT,
    outcome TEXT,
    memory TEXT,
    updated INTEGER NOT NULL,
    PRIMARY KEY (repository, number)
) STRICT;

CREATE INDEX pulls_due ON pulls (due) WHERE due IS NOT NULL;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    -- The order of the queue.
    noted INTEGER NOT NULL,
    -- Random; it marks the job's review on the forge.
    run TEXT NOT NULL DEFAULT (lower(hex(randomblob(8)))),
    -- For the log only: a name can change.
    name TEXT NOT NULL,
    author INTEGER NOT NULL,
    head TEXT NOT NULL,
    base TEXT NOT NULL,
    requested INTEGER NOT NULL,
    stage TEXT NOT NULL,
    -- What the checks found that is new, for the status line.
    found INTEGER NOT NULL DEFAULT 0,
    -- JSON: what the stage starts from.
    work TEXT,
    UNIQUE (repository, number),
    FOREIGN KEY (repository, number) REFERENCES pulls
) STRICT;

-- The status that each pull request wants on a commit.
CREATE TABLE statuses (
    repository INTEGER NOT NULL,
    number INTEGER NOT NULL,
    head TEXT NOT NULL,
    -- JSON
    status TEXT NOT NULL,
    state TEXT GENERATED ALWAYS AS (status ->> 'state'),
    -- The commit is the head of an open pull request. Other rows go once they have been sent.
    is_current INTEGER NOT NULL,
    -- NULL once sent.
    due INTEGER,
    setbacks INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (repository, number, head)
) STRICT;

CREATE INDEX statuses_due ON statuses (due) WHERE due IS NOT NULL;
CREATE INDEX statuses_head ON statuses (repository, head);

-- When the last completed catch-up began, by the forge's clock.
CREATE TABLE catch_up (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    began INTEGER NOT NULL
) STRICT;
