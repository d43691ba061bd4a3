-- What the shop lacks: flags, numbers and dates kept as text, scaled amounts, a key of two columns,
-- two keys to one table, and a value that two columns hold.
CREATE TABLE ports (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, city VARCHAR(20), region VARCHAR(20));
CREATE TABLE ships (
  fleet INTEGER NOT NULL,
  hull INTEGER NOT NULL,
  name VARCHAR(20) NOT NULL,
  is_active BOOLEAN NOT NULL,
  insured VARCHAR(3) NOT NULL,
  weight VARCHAR(10) NOT NULL,
  launch_date VARCHAR(10) NOT NULL,
  refit_date VARCHAR(10) NOT NULL,
  cost_millions INTEGER NOT NULL,
  PRIMARY KEY (fleet, hull)
);
CREATE TABLE voyages (
  id INTEGER PRIMARY KEY,
  fleet INTEGER NOT NULL,
  hull INTEGER NOT NULL,
  source_id INTEGER NOT NULL,
  target_id INTEGER NOT NULL,
  distance INTEGER,
  FOREIGN KEY (fleet, hull) REFERENCES ships (fleet, hull),
  FOREIGN KEY (source_id) REFERENCES ports (id),
  FOREIGN KEY (target_id) REFERENCES ports (id)
);
INSERT INTO ports VALUES (1, 'North Quay', 'Oslo', 'Oslo'), (2, 'South Quay', 'Bergen', '');
INSERT INTO ships VALUES
  (1, 1, 'Tern', TRUE, 'yes', '900', '2001-05-01', '03/04/2020', 5),
  (1, 2, 'Gull', FALSE, 'no', '1000', '2011-06-01', '05/06/2021', 12),
  (2, 1, 'Skua', TRUE, 'no', '80', '2011-07-01', '07/08/2019', 30);
INSERT INTO voyages VALUES (1, 1, 1, 1, 2, 300), (2, 1, 1, 2, 1, NULL), (3, 2, 1, 1, 2, 310);
