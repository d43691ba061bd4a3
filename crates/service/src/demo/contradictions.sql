-- Each query finds records that contradict each other or the notes, so each returns no rows.
PRAGMA foreign_key_check;

SELECT id FROM permits
WHERE issued_on < applied_on OR completed_on < issued_on
   OR (issued_on IS NULL) <> (status IN ('pending', 'denied'))
   OR (status = 'expired') <> coalesce(completed_on IS NULL AND date(issued_on, '+365 days') < '2026-12-31', 0);

SELECT p.id FROM permits p
LEFT JOIN inspections i ON i.permit_id = p.id AND i.type = 'final' AND i.result = 'passed'
WHERE p.completed_on IS NOT i.inspected_on OR (p.status = 'completed') <> (i.id IS NOT NULL);

SELECT p.id FROM permits p JOIN contractors c ON c.id = p.contractor_id
WHERE p.type <> c.trade OR NOT EXISTS (
    SELECT 1 FROM licenses l
    WHERE l.contractor_id = c.id AND p.applied_on BETWEEN l.issued_on AND l.expires_on);

SELECT id FROM licenses WHERE (status = 'expired') <> (expires_on <= '2026-12-31');

SELECT i.id FROM inspections i
JOIN permits p ON p.id = i.permit_id
JOIN properties r ON r.id = p.property_id
JOIN inspectors s ON s.id = i.inspector_id
WHERE p.issued_on IS NULL OR i.inspected_on NOT BETWEEN p.issued_on AND '2026-12-31'
   OR s.district_id <> r.district_id OR strftime('%w', i.inspected_on) IN ('0', '6');

SELECT c.id FROM complaints c LEFT JOIN violations v ON v.complaint_id = c.id
WHERE (c.status = 'upheld') <> (v.id IS NOT NULL) OR (c.status = 'open') <> (c.closed_on IS NULL)
   OR v.property_id <> c.property_id OR v.cited_on < c.received_on;

SELECT v.id FROM violations v LEFT JOIN payments m ON m.violation_id = v.id
GROUP BY v.id
HAVING (v.status = 'paid') <> (total(m.amount) = v.fine) OR total(m.amount) > v.fine
    OR min(m.paid_on) < v.cited_on OR max(m.paid_on) > '2026-12-31';
