-- More tables have `company_id` than `tenant_id`, and each user has one tenant.
CREATE TABLE users (id INTEGER PRIMARY KEY, tenant_id INTEGER NOT NULL, password_hash TEXT);
CREATE TABLE companies (id INTEGER PRIMARY KEY, tenant_id INTEGER NOT NULL);
CREATE TABLE contacts (id INTEGER PRIMARY KEY, company_id INTEGER NOT NULL REFERENCES companies (id));
CREATE TABLE sites (id INTEGER PRIMARY KEY, company_id INTEGER NOT NULL REFERENCES companies (id));
CREATE TABLE deals (
  id INTEGER PRIMARY KEY, company_id INTEGER NOT NULL REFERENCES companies (id),
  contact_id INTEGER REFERENCES contacts (id), share_token TEXT);
CREATE TABLE notes (
  id INTEGER PRIMARY KEY, author_id INTEGER NOT NULL REFERENCES users (id),
  deal_id INTEGER NOT NULL REFERENCES deals (id));
CREATE TABLE reactions (
  id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users (id),
  note_id INTEGER REFERENCES notes (id));
CREATE TABLE user_preferences (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users (id));
CREATE TABLE api_keys (id INTEGER PRIMARY KEY, tenant_id INTEGER NOT NULL, value TEXT);

INSERT INTO users (id, tenant_id) VALUES (1, 1), (2, 2);
INSERT INTO companies VALUES (1, 2), (2, 1);
INSERT INTO deals (id, company_id) VALUES (1, 1), (2, 2);
INSERT INTO notes VALUES (1, 1, 1), (2, 1, 2);
INSERT INTO user_preferences VALUES (1, 1), (2, 2);
