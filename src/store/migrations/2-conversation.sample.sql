UPDATE repositories SET maintainers = '["lead"]';
INSERT INTO conversations (repository, number, paused) VALUES (7, 1, 1);
INSERT INTO commands VALUES (40, 7, 1, 5, 1800, 'granted', NULL, 0);
INSERT INTO remarks (repository, number, finding, repository_name, rule, print, context, path, line,
                     fixed, posted, declined_by, reason)
VALUES (7, 1, 1, 'acme/shop', 'mutable-default', '0123', '4567', 'cart.py', 3, 0, 1700, 'lead', 'a cache');
INSERT INTO history VALUES (1, 7, 1, 'acme/shop#1', 'aaaa', 1000, 1700, 500, 900, 40,
                            '{"key":"status.closed","args":{}}');
