-- Clinic 1 has users 1 and 2, and clinic 2 has users 2 and 3. User 3 has left clinic 1.
CREATE TABLE plans (id INTEGER PRIMARY KEY);
CREATE TABLE clinics (id INTEGER PRIMARY KEY, plan_id INTEGER NOT NULL REFERENCES plans (id));
CREATE TABLE users (id INTEGER PRIMARY KEY, last_clinic_id INTEGER REFERENCES clinics (id));
CREATE TABLE staff (
  clinic_id INTEGER NOT NULL REFERENCES clinics (id), user_id INTEGER NOT NULL REFERENCES users (id),
  deleted_at TIMESTAMP, PRIMARY KEY (clinic_id, user_id));
CREATE TABLE rooms (
  id INTEGER PRIMARY KEY, clinic_id INTEGER NOT NULL REFERENCES clinics (id), is_deleted BOOLEAN);
CREATE TABLE patients (
  id INTEGER PRIMARY KEY, clinic_id INTEGER NOT NULL REFERENCES clinics (id), "deletedAt" TIMESTAMP);
CREATE TABLE visits (
  id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users (id),
  patient_id INTEGER NOT NULL REFERENCES patients (id));
CREATE TABLE scans (id INTEGER PRIMARY KEY, visit_id INTEGER REFERENCES visits (id));
CREATE TABLE sessions (id TEXT PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users (id));
CREATE TABLE authtoken_token (key TEXT PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users (id));
CREATE TABLE regions (region_key TEXT PRIMARY KEY);

INSERT INTO plans VALUES (1);
INSERT INTO clinics VALUES (1, 1), (2, 1);
INSERT INTO users VALUES (1, 1), (2, 2), (3, 1);
INSERT INTO staff VALUES (1, 1, NULL), (1, 2, NULL), (1, 3, '2025-01-01'), (2, 2, NULL), (2, 3, NULL);
INSERT INTO rooms VALUES (1, 1, NULL), (2, 1, TRUE), (3, 1, FALSE), (4, 2, FALSE);
INSERT INTO patients VALUES (1, 1, NULL), (2, 1, '2025-01-01'), (3, 2, NULL);
INSERT INTO visits VALUES (1, 2, 1), (2, 2, 2), (3, 2, 3);
