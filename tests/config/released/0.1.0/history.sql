PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE call_log (
    number INTEGER PRIMARY KEY,
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
INSERT INTO "call_log" VALUES(1,1,'prompt','What does @cart.py do?');
INSERT INTO "call_log" VALUES(2,1,'attempt','ann');
INSERT INTO "call_log" VALUES(4,1,'text','It sums the prices.
');
INSERT INTO "call_log" VALUES(5,1,'answer','It sums the prices.
');
INSERT INTO "call_log" VALUES(6,2,'prompt','Add a rate. CONTEXT: @cart.py');
INSERT INTO "call_log" VALUES(7,2,'attempt','ann');
INSERT INTO "call_log" VALUES(9,2,'text','Added.
');
INSERT INTO "call_log" VALUES(10,2,'answer','Added.
');
INSERT INTO "call_log" VALUES(11,3,'prompt','PURPOSE: Explore the code for the develo');
INSERT INTO "call_log" VALUES(12,3,'attempt','ann');
INSERT INTO "call_log" VALUES(14,3,'omission','.workflow is ignored, and comes in only when named exactly');
INSERT INTO "call_log" VALUES(15,3,'text','{"relevant_files":[]}
');
INSERT INTO "call_log" VALUES(16,3,'answer','{"relevant_files":[]}
');
INSERT INTO "call_log" VALUES(17,4,'prompt','PURPOSE: Write the plan for the develope');
INSERT INTO "call_log" VALUES(18,4,'attempt','ann');
INSERT INTO "call_log" VALUES(20,4,'omission','.workflow is ignored, and comes in only when named exactly');
INSERT INTO "call_log" VALUES(21,4,'text','{"summary":"Add tax.","approach":"In two steps.","complexity":"Low","tasks":[{"id":"T1","title":"Add a rate","acceptance":["There is a rate"],"modification_points":[{"file":"tax.py","target":"TAX","change":"Add it"}]},{"id":"T2","title":"Use it","acceptance":["The total has tax"],"depends_on":["T1"]}]}
');
INSERT INTO "call_log" VALUES(22,4,'answer','{"summary":"Add tax.","approach":"In two steps.","complexity":"Low","tasks":[{"id":"T1","title":"Add a rate","acceptance":["There is a rate"],"modification_points":[{"file":"tax.py","target":"TAX","change":"Add it"}]},{"id":"T2","title":"Use it","acceptance":["The total has tax"],"depends_on":["T1"]}]}
');
INSERT INTO "call_log" VALUES(23,5,'prompt','PURPOSE: Is the total right?

TASK:
1. R');
INSERT INTO "call_log" VALUES(24,5,'attempt','ann');
INSERT INTO "call_log" VALUES(26,5,'text','{"summary":"Two bugs.","findings":[{"severity":"high","title":"Skips the first item","detail":"It starts at 1.","confidence":"high","file":"cart.py","quote":"range(1, len(items))","fix":"range(len(items))"},{"severity":"low","title":"Divides by zero","file":"cart.py","quote":"sum / len(items)"}]}
');
INSERT INTO "call_log" VALUES(27,5,'answer','{"summary":"Two bugs.","findings":[{"severity":"high","title":"Skips the first item","detail":"It starts at 1.","confidence":"high","file":"cart.py","quote":"range(1, len(items))","fix":"range(len(items))"},{"severity":"low","title":"Divides by zero","file":"cart.py","quote":"sum / len(items)"}]}
');
INSERT INTO "call_log" VALUES(28,6,'prompt','PURPOSE: Is the total right?

TASK:
Anot');
INSERT INTO "call_log" VALUES(29,6,'attempt','bob');
INSERT INTO "call_log" VALUES(31,6,'stderr','busy
');
CREATE TABLE calls (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    run TEXT,
    step TEXT NOT NULL,
    mode TEXT NOT NULL,
    -- Of the latest attempt.
    tool TEXT NOT NULL,
    model TEXT,
    status TEXT NOT NULL DEFAULT 'running',
    owner TEXT NOT NULL,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cost_usd REAL,
    cut_off INTEGER NOT NULL DEFAULT 0,
    -- The tool's own conversation, while it ends with this call, and where it can be resumed.
    session TEXT,
    place TEXT,
    -- The ids of the calls that this one continues, joined by commas.
    resumes TEXT NOT NULL,
    summary TEXT NOT NULL,
    error TEXT
) STRICT;
INSERT INTO "calls" VALUES(1,'asked','{root}',NULL,'call','analysis','ann',NULL,'done','1:gone',0,1798207339753,1798207339764,0,0,NULL,0,NULL,NULL,'','What does @cart.py do?',NULL);
INSERT INTO "calls" VALUES(2,'wrote','{root}',NULL,'call','write','ann',NULL,'done','1:gone',0,1798207339771,1798207339780,0,0,NULL,0,NULL,NULL,'','Add a rate. CONTEXT: @cart.py',NULL);
INSERT INTO "calls" VALUES(3,'ann-140219-ig3d','{root}','run-140219-emxk','explore','analysis','ann',NULL,'done','1:gone',0,1798207339791,1798207339801,0,0,NULL,0,NULL,NULL,'','Explore the code for the developer''s request under INPUT, so that a planner who has not read it can write a plan that f…',NULL);
INSERT INTO "calls" VALUES(4,'ann-140219-64w5','{root}','run-140219-emxk','plan','analysis','ann',NULL,'done','1:gone',0,1798207339802,1798207339811,0,0,NULL,0,NULL,NULL,'','Write the plan for the developer''s request under INPUT. Each task goes to an agent that works alone and cannot ask, and…',NULL);
INSERT INTO "calls" VALUES(5,'ann-140219-m48s','{root}','run-140219-5vn6','analyze','analysis','ann',NULL,'done','1:gone',0,1798207339820,1798207339829,0,0,NULL,0,NULL,NULL,'','Is the total right? TASK: 1. Read the code, and follow its callers and callees as far as the purpose needs. 2. In the s…',NULL);
INSERT INTO "calls" VALUES(6,'bob-140219-hr2r','{root}','run-140219-5vn6','challenge','analysis','bob',NULL,'failed','1:gone',0,1798207339830,1798207339837,0,0,NULL,0,NULL,NULL,'','Is the total right? TASK: Another reviewer has analyzed this. Try to prove them wrong, and find what they missed. 1. Fo…','bob failed: exited with code 1: busy');
CREATE TABLE choices (
    root TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (root, name)
) STRICT;
INSERT INTO "choices" VALUES('{root}','first write','true');
INSERT INTO "choices" VALUES('{root}','request','{"workflow":"analyze","inputs":{"folder":"{root}/","task":"Is the total right?","context":"@cart.py","selection":null,"path":null,"includeDirs":[],"tools":[],"mode":"challenge","rounds":null,"rule":null,"agent":null,"timeoutSeconds":null,"noFallback":false,"yes":false,"uncommitted":false,"base":null,"commit":null,"run":null,"finding":null,"changeSet":null,"taskIsWords":false,"taskId":null,"explore":false,"planOnly":false,"executor":null,"reviewer":null}}');
CREATE TABLE findings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    root TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE,
    finding TEXT NOT NULL
) STRICT;
INSERT INTO "findings" VALUES(1,'{root}','run-140219-5vn6/F1','{"run":"run-140219-5vn6","id":"F1","severity":"high","confidence":"high","title":"Skips the first item","detail":"It starts at 1.","claimedFile":"cart.py","quote":"range(1, len(items))","anchor":{"file":{"root":"{root}","rel":"cart.py"},"range":{"start":43,"end":63},"start":{"line":3,"column":14},"end":{"line":3,"column":34},"text":"range(1, len(items))","before":"    sum = 0\n    for i in ","after":":\n        sum += items[i].price","copies":1,"amongLookalikes":null},"fix":"range(len(items))","raisedBy":["ann"],"verdicts":[],"proof":null,"dismissed":false}');
INSERT INTO "findings" VALUES(2,'{root}','run-140219-5vn6/F2','{"run":"run-140219-5vn6","id":"F2","severity":"low","confidence":null,"title":"Divides by zero","detail":"","claimedFile":"cart.py","quote":"sum / len(items)","anchor":{"file":{"root":"{root}","rel":"cart.py"},"range":{"start":106,"end":122},"start":{"line":5,"column":12},"end":{"line":5,"column":28},"text":"sum / len(items)","before":"        sum += items[i].price\n    return ","after":"\n","copies":1,"amongLookalikes":null},"fix":null,"raisedBy":["ann"],"verdicts":[],"proof":null,"dismissed":true}');
CREATE TABLE journal (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run, key)
) STRICT;
INSERT INTO "journal" VALUES('run-140219-5vn6','call Analyze ann #1','{"id":"ann-140219-m48s","seat":"ann","answer":"{\"summary\":\"Two bugs.\",\"findings\":[{\"severity\":\"high\",\"title\":\"Skips the first item\",\"detail\":\"It starts at 1.\",\"confidence\":\"high\",\"file\":\"cart.py\",\"quote\":\"range(1, len(items))\",\"fix\":\"range(len(items))\"},{\"severity\":\"low\",\"title\":\"Divides by zero\",\"file\":\"cart.py\",\"quote\":\"sum / len(items)\"}]}\n","cutOff":false,"usage":{"inputTokens":0,"outputTokens":0,"costUsd":null},"changes":null}');
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    state TEXT NOT NULL,
    owner TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    -- The ids of the calls that a follow-up continues, joined by commas.
    conversation TEXT NOT NULL DEFAULT '',
    request TEXT NOT NULL
) STRICT;
INSERT INTO "runs" VALUES(1,'run-140219-emxk','{root}','done','1:gone',1798207339787,'ann-140219-64w5','{"workflow":"litePlan","inputs":{"folder":"{root}/","task":"Add tax to the total of the cart","context":"","selection":null,"path":null,"includeDirs":[],"tools":[],"mode":null,"rounds":null,"rule":null,"agent":null,"timeoutSeconds":null,"noFallback":false,"yes":true,"uncommitted":false,"base":null,"commit":null,"run":null,"finding":null,"changeSet":null,"taskIsWords":false,"taskId":null,"explore":false,"planOnly":true,"executor":null,"reviewer":null}}');
INSERT INTO "runs" VALUES(2,'run-140219-5vn6','{root}','failed','1:gone',1798207339818,'ann-140219-m48s','{"workflow":"analyze","inputs":{"folder":"{root}/","task":"Is the total right?","context":"@cart.py","selection":null,"path":null,"includeDirs":[],"tools":[],"mode":"challenge","rounds":null,"rule":null,"agent":null,"timeoutSeconds":null,"noFallback":false,"yes":false,"uncommitted":false,"base":null,"commit":null,"run":null,"finding":null,"changeSet":null,"taskIsWords":false,"taskId":null,"explore":false,"planOnly":false,"executor":null,"reviewer":null}}');
CREATE INDEX calls_by_root ON calls (root);
CREATE INDEX calls_by_start ON calls (started_at);
CREATE INDEX calls_running ON calls (owner) WHERE status = 'running';
CREATE INDEX call_log_by_call ON call_log (call);
CREATE INDEX runs_by_root ON runs (root);
CREATE INDEX runs_by_start ON runs (started_at);
CREATE INDEX findings_by_root ON findings (root);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('calls',6);
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('findings',3);
COMMIT;
