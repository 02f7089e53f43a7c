INSERT INTO repositories VALUES (7, 1000, 2000, 'de', 1000);
INSERT INTO pulls (repository, number, followed, ticket, due, noted, request, settled, outcome, updated)
VALUES (7, 1, 1, 3, NULL, 1000, 12, '{"head":"aaaa","base":"main"}', '{"key":"status.closed","args":{}}', 2000),
       (7, 2, 1, 1, 0, 1500, NULL, NULL, NULL, 2000);
INSERT INTO jobs (repository, number, noted, name, author, head, base, requested, stage, found, work)
VALUES (7, 2, 1500, 'acme/shop#2', 5, 'bbbb', 'main', 1, 'model', 2, '{"from":"another version"}');
INSERT INTO statuses (repository, number, head, status, is_current, due)
VALUES (7, 1, 'aaaa', '{"state":"success","text":{"key":"status.closed","args":{}},"link":null}', 0, 0);
INSERT INTO catch_up VALUES (1, 2000);
