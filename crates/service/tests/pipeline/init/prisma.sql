-- A Prisma schema: quoted names, text keys, teams within organizations, and NextAuth's tables.
CREATE TABLE "Organization" (id TEXT PRIMARY KEY);
CREATE TABLE "User" (id TEXT PRIMARY KEY, email TEXT);
CREATE TABLE "Session" (id TEXT PRIMARY KEY, "sessionToken" TEXT, "userId" TEXT NOT NULL REFERENCES "User" (id));
CREATE TABLE "Account" (id TEXT PRIMARY KEY, "userId" TEXT NOT NULL REFERENCES "User" (id), refresh_token TEXT);
CREATE TABLE "Membership" (
  "organizationId" TEXT NOT NULL REFERENCES "Organization" (id), "userId" TEXT NOT NULL REFERENCES "User" (id),
  PRIMARY KEY ("userId", "organizationId"));
CREATE TABLE "SsoConnection" (
  id TEXT PRIMARY KEY, "organizationId" TEXT NOT NULL REFERENCES "Organization" (id), "tenantId" TEXT);
CREATE TABLE "Team" (id TEXT PRIMARY KEY, "organizationId" TEXT NOT NULL REFERENCES "Organization" (id));
CREATE TABLE "Webhook" (id TEXT PRIMARY KEY, "teamId" TEXT NOT NULL REFERENCES "Team" (id), secret TEXT);
CREATE TABLE "Tag" (id TEXT PRIMARY KEY, "teamId" TEXT NOT NULL REFERENCES "Team" (id));
CREATE TABLE "Segment" (id TEXT PRIMARY KEY, "teamId" TEXT NOT NULL REFERENCES "Team" (id));
CREATE TABLE "Survey" (
  id TEXT PRIMARY KEY, "teamId" TEXT NOT NULL REFERENCES "Team" (id), "createdBy" TEXT NOT NULL REFERENCES "User" (id),
  "segmentId" TEXT REFERENCES "Segment" (id));
CREATE TABLE "Response" (id TEXT PRIMARY KEY, "surveyId" TEXT NOT NULL REFERENCES "Survey" (id));
CREATE TABLE "_ResponseToTag" ("A" TEXT NOT NULL REFERENCES "Response" (id), "B" TEXT NOT NULL REFERENCES "Tag" (id));

INSERT INTO "Organization" VALUES ('1'), ('2');
INSERT INTO "User" (id) VALUES ('u1'), ('u2');
INSERT INTO "Membership" VALUES ('1', 'u1'), ('2', 'u1'), ('2', 'u2');
INSERT INTO "Team" VALUES ('1', '2'), ('2', '1');
INSERT INTO "Survey" VALUES ('s1', '1', 'u1', NULL), ('s2', '2', 'u1', NULL);
INSERT INTO "Response" VALUES ('r1', 's1'), ('r2', 's2');
