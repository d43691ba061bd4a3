CREATE TABLE districts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    population INTEGER NOT NULL
);
CREATE TABLE inspectors (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    district_id INTEGER NOT NULL REFERENCES districts (id),
    hired_on DATE NOT NULL
);
CREATE TABLE owners (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT
);
CREATE TABLE properties (
    id INTEGER PRIMARY KEY,
    address TEXT NOT NULL UNIQUE,
    district_id INTEGER NOT NULL REFERENCES districts (id),
    owner_id INTEGER NOT NULL REFERENCES owners (id),
    type TEXT NOT NULL,
    year_built INTEGER NOT NULL,
    square_feet INTEGER NOT NULL,
    assessed_value INTEGER NOT NULL
);
CREATE TABLE contractors (
    id INTEGER PRIMARY KEY,
    business_name TEXT NOT NULL UNIQUE,
    trade TEXT NOT NULL,
    phone TEXT NOT NULL,
    registered_on DATE NOT NULL
);
CREATE TABLE licenses (
    id INTEGER PRIMARY KEY,
    contractor_id INTEGER NOT NULL REFERENCES contractors (id),
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    issued_on DATE NOT NULL,
    expires_on DATE NOT NULL
);
CREATE TABLE permits (
    id INTEGER PRIMARY KEY,
    property_id INTEGER NOT NULL REFERENCES properties (id),
    contractor_id INTEGER NOT NULL REFERENCES contractors (id),
    type TEXT NOT NULL,
    description TEXT NOT NULL,
    status TEXT NOT NULL,
    applied_on DATE NOT NULL,
    issued_on DATE,
    completed_on DATE,
    estimated_cost INTEGER NOT NULL,
    fee INTEGER NOT NULL
);
CREATE TABLE inspections (
    id INTEGER PRIMARY KEY,
    permit_id INTEGER NOT NULL REFERENCES permits (id),
    inspector_id INTEGER NOT NULL REFERENCES inspectors (id),
    type TEXT NOT NULL,
    result TEXT NOT NULL,
    inspected_on DATE NOT NULL
);
CREATE TABLE complaints (
    id INTEGER PRIMARY KEY,
    property_id INTEGER NOT NULL REFERENCES properties (id),
    category TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    received_on DATE NOT NULL,
    closed_on DATE
);
CREATE TABLE ordinances (
    id INTEGER PRIMARY KEY,
    section TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    base_fine INTEGER NOT NULL
);
CREATE TABLE violations (
    id INTEGER PRIMARY KEY,
    property_id INTEGER NOT NULL REFERENCES properties (id),
    ordinance_id INTEGER NOT NULL REFERENCES ordinances (id),
    inspector_id INTEGER NOT NULL REFERENCES inspectors (id),
    complaint_id INTEGER REFERENCES complaints (id),
    status TEXT NOT NULL,
    cited_on DATE NOT NULL,
    fine INTEGER NOT NULL
);
CREATE TABLE payments (
    id INTEGER PRIMARY KEY,
    violation_id INTEGER NOT NULL REFERENCES violations (id),
    amount INTEGER NOT NULL,
    method TEXT NOT NULL,
    paid_on DATE NOT NULL
);

CREATE INDEX inspectors_district ON inspectors (district_id);
CREATE INDEX properties_district ON properties (district_id);
CREATE INDEX properties_owner ON properties (owner_id);
CREATE INDEX licenses_contractor ON licenses (contractor_id);
CREATE INDEX permits_property ON permits (property_id);
CREATE INDEX permits_contractor ON permits (contractor_id);
CREATE INDEX inspections_permit ON inspections (permit_id);
CREATE INDEX inspections_inspector ON inspections (inspector_id);
CREATE INDEX complaints_property ON complaints (property_id);
CREATE INDEX violations_property ON violations (property_id);
CREATE INDEX violations_ordinance ON violations (ordinance_id);
CREATE INDEX violations_inspector ON violations (inspector_id);
CREATE INDEX violations_complaint ON violations (complaint_id);
CREATE INDEX payments_violation ON payments (violation_id);
