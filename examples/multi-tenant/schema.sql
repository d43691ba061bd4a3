-- A help desk with two customers, acme and globex, on PostgreSQL.

CREATE TABLE plans (
  id integer PRIMARY KEY,
  name text NOT NULL,
  monthly_price numeric(8, 2) NOT NULL
);

CREATE TABLE mailboxes (
  id integer PRIMARY KEY,
  tenant_id text NOT NULL,
  name text NOT NULL,
  plan_id integer NOT NULL REFERENCES plans,
  api_token text NOT NULL
);

CREATE TABLE tickets (
  id integer PRIMARY KEY,
  tenant_id text NOT NULL,
  mailbox_id integer NOT NULL REFERENCES mailboxes,
  subject text NOT NULL,
  status text NOT NULL,
  opened_on date NOT NULL
);
CREATE INDEX ON tickets (tenant_id);

-- No tenant column: a reply belongs to the tenant of its ticket.
CREATE TABLE replies (
  id integer PRIMARY KEY,
  ticket_id integer NOT NULL REFERENCES tickets,
  minutes_spent integer NOT NULL
);

INSERT INTO plans VALUES (1, 'Starter', 19), (2, 'Team', 79);
INSERT INTO mailboxes VALUES
  (1, 'acme', 'Support', 2, 'example-1'),
  (2, 'acme', 'Billing', 1, 'example-2'),
  (3, 'globex', 'Help', 1, 'example-3');
INSERT INTO tickets VALUES
  (1, 'acme', 1, 'Cannot sign in', 'open', '2026-03-02'),
  (2, 'acme', 1, 'Export is slow', 'closed', '2026-03-04'),
  (3, 'acme', 2, 'Charged twice', 'open', '2026-03-09'),
  (4, 'globex', 3, 'Reset my password', 'open', '2026-03-03');
INSERT INTO replies VALUES (1, 1, 5), (2, 2, 20), (3, 2, 10), (4, 4, 3);
