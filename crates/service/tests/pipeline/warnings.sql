-- Tables beside the shop's, with no declared foreign keys.
CREATE TABLE teams (id INTEGER PRIMARY KEY, name VARCHAR(30), budget INTEGER, fee DECIMAL(10, 2));
CREATE TABLE players (id INTEGER PRIMARY KEY, team_id INTEGER, name VARCHAR(30), age INTEGER, signed VARCHAR(30));
CREATE TABLE games (id INTEGER PRIMARY KEY, team_id INTEGER, goals INTEGER, played_at TIMESTAMP NULL);
CREATE TABLE crests (id INTEGER PRIMARY KEY, team_id INTEGER, colour VARCHAR(30));
CREATE TABLE prizes (club VARCHAR(30), amount INTEGER);
CREATE TABLE mottos (id INTEGER PRIMARY KEY, motto VARCHAR(30));

INSERT INTO teams VALUES (1, 'Reds', 100, 10.00), (2, 'Blues', 75, 15.00), (3, 'Greens', 50, 20.00);
INSERT INTO players VALUES
  (1, 1, 'Ann', 20, '2024-05-01 10:00:00'), (2, 1, 'Bo', 25, '2024-05-02 11:00:00'),
  (3, 2, 'Cy', 31, '2024-05-03 12:00:00'), (4, NULL, 'Di', 28, '2024-05-04 13:00:00');
INSERT INTO games VALUES
  (1, 1, 2, '2024-06-01 00:00:00'), (2, 1, 3, '2024-06-02 00:00:00'), (3, 2, 0, '2024-06-03 00:00:00');
INSERT INTO crests VALUES (1, 1, 'red'), (2, 2, 'blue');
INSERT INTO prizes VALUES ('Reds', 5), ('Reds', 7), ('Blues', 1);
