CREATE TABLE metrics (id INTEGER PRIMARY KEY, name TEXT NOT NULL, unit TEXT NOT NULL, measures TEXT, is_shown INTEGER NOT NULL);
CREATE TABLE frames (
  id INTEGER PRIMARY KEY, function TEXT NOT NULL, file TEXT, start_line INTEGER, line INTEGER, module TEXT, is_inlined INTEGER NOT NULL);
-- A stack is its innermost frame, and the stack of its callers.
CREATE TABLE stacks (id INTEGER PRIMARY KEY, caller_id INTEGER REFERENCES stacks, frame_id INTEGER NOT NULL REFERENCES frames);
CREATE TABLE threads (id INTEGER PRIMARY KEY, name TEXT, pid INTEGER, tid INTEGER);
CREATE TABLE labels (
  label_set_id INTEGER NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (label_set_id, key, value) ON CONFLICT IGNORE) WITHOUT ROWID;
-- Equal samples are added up. The amount is of the metric that is shown.
CREATE TABLE samples (
  id INTEGER PRIMARY KEY, stack_id INTEGER NOT NULL REFERENCES stacks, thread_id INTEGER NOT NULL REFERENCES threads,
  label_set_id INTEGER NOT NULL, amount NUMERIC NOT NULL);
CREATE TABLE amounts (
  sample_id INTEGER NOT NULL REFERENCES samples, metric_id INTEGER NOT NULL REFERENCES metrics, amount NUMERIC NOT NULL,
  PRIMARY KEY (sample_id, metric_id)) WITHOUT ROWID;

-- Each function on each sample's stack, once even if it is recursive.
CREATE VIEW costs AS
WITH RECURSIVE path(stack_id, at_id) AS (
  SELECT DISTINCT stack_id, stack_id FROM samples
  UNION ALL
  SELECT stack_id, caller_id FROM path JOIN stacks ON stacks.id = at_id WHERE caller_id IS NOT NULL),
functions AS (
  SELECT stack_id, function, max(at_id = stack_id) AS is_running
  FROM path JOIN stacks ON stacks.id = at_id JOIN frames ON frames.id = frame_id GROUP BY stack_id, function)
SELECT samples.id AS sample_id, thread_id, label_set_id, function, amount * is_running AS self, amount AS total
FROM functions JOIN samples USING (stack_id);

CREATE VIEW by_function AS SELECT function, sum(self) AS self, sum(total) AS total FROM costs GROUP BY function;

CREATE VIEW by_label AS
SELECT key, value, function, sum(self) AS self, sum(total) AS total FROM costs JOIN labels USING (label_set_id) GROUP BY key, value, function;
