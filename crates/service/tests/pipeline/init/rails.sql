-- A Rails help desk, with no declared keys. User 2 is a member of both accounts.
CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT, settings JSON);
CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT, encrypted_password TEXT, last_sign_in_ip TEXT);
CREATE TABLE account_users (id INTEGER PRIMARY KEY, account_id INTEGER, user_id INTEGER, inviter_id INTEGER, role INTEGER);
CREATE TABLE account_invitations (id INTEGER PRIMARY KEY, account_id INTEGER, user_id INTEGER, role INTEGER, UNIQUE (account_id, user_id));
CREATE TABLE teams (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL);
CREATE TABLE team_members (id INTEGER PRIMARY KEY, team_id INTEGER NOT NULL, user_id INTEGER NOT NULL);
CREATE TABLE inboxes (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, provider_config JSON);
CREATE TABLE contacts (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, phone_number TEXT);
CREATE TABLE contact_inboxes (id INTEGER PRIMARY KEY, contact_id INTEGER NOT NULL, inbox_id INTEGER NOT NULL);
CREATE TABLE working_hours (id INTEGER PRIMARY KEY, inbox_id INTEGER);
CREATE TABLE conversations (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, team_id INTEGER);
CREATE TABLE messages (id INTEGER PRIMARY KEY, conversation_id INTEGER NOT NULL, sender_type TEXT, sender_id INTEGER);
CREATE TABLE records (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL);
CREATE TABLE active_storage_attachments (id INTEGER PRIMARY KEY, record_type TEXT NOT NULL, record_id INTEGER NOT NULL);
CREATE TABLE notification_subscriptions (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL);
CREATE TABLE access_tokens (id INTEGER PRIMARY KEY, owner_type TEXT, owner_id INTEGER, token TEXT);
CREATE TABLE bank_accounts (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL);
CREATE TABLE bank_transactions (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL);
CREATE VIEW recent_transactions AS SELECT id, account_id FROM bank_transactions;

INSERT INTO accounts (id) VALUES (1), (2);
INSERT INTO users (id) VALUES (1), (2), (3);
INSERT INTO account_users VALUES (1, 1, 1, 3, 0), (2, 1, 2, 3, 0), (3, 2, 2, NULL, 0), (4, 2, 3, NULL, 0);
INSERT INTO account_invitations VALUES (1, 1, 3, 0);
INSERT INTO teams VALUES (1, 2), (2, 1);
INSERT INTO team_members VALUES (1, 1, 2), (2, 2, 2);
INSERT INTO conversations VALUES (1, 2, 1), (2, 1, 2);
INSERT INTO messages VALUES (1, 1, 'User', 2), (2, 2, 'User', 2);
