BEGIN TRANSACTION;
CREATE TABLE stipt_alerts (
	app TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	event TEXT NOT NULL, 
	job TEXT, 
	text TEXT NOT NULL, 
	raised_at BIGINT NOT NULL, 
	standing BOOLEAN NOT NULL, 
	PRIMARY KEY (app, cause), 
	UNIQUE ("key")
);
INSERT INTO "stipt_alerts" VALUES('formats','unread r_a85515b65c67738c39006e45','a_5d7a5b02a0e55bb177542a45','unread',NULL,'agent has not read the report r_a85515b65c67738c39006e45: Watch w_c6042c673d54387e (it) completed: the answer came after 0s. Answer: done',1768868100000,0);
INSERT INTO "stipt_alerts" VALUES('formats','unread r_c04ca08269f608ad5ab0a06e','a_bc3359fe07e7a1f1e823d6ea','unread',NULL,'agent has not read the report r_c04ca08269f608ad5ab0a06e: Watch w_2e1a578bb93b36f7 (it) expired: it did not happen: no signal came by 2026-01-20T01:00:00+00:00.',1768954500000,0);
INSERT INTO "stipt_alerts" VALUES('formats','missed 3 1768986000001','a_45f0aa67db70be62eab48603','missed','daily','Job daily missed 2 firings, from 2026-01-22T09:00:00+00:00 to 2026-01-23T09:00:00+00:00: no runner came within its lookback of 1h.',1769169600000,1);
INSERT INTO "stipt_alerts" VALUES('formats','failed f_1fd67959644190f810b2f08a 1','a_5f5053200fd5761b9dae5802','failed','daily','Job daily: delivery f_1fd67959644190f810b2f08a to out failed (error).',1769245200000,0);
CREATE TABLE stipt_apps (
	name TEXT NOT NULL, 
	alert_to TEXT NOT NULL, 
	jobs_version BIGINT NOT NULL, 
	pruned_before BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "stipt_apps" VALUES('formats','["ops"]',1,NULL);
CREATE TABLE stipt_bells (
	app TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	rings BIGINT NOT NULL, 
	PRIMARY KEY (app, topic)
);
INSERT INTO "stipt_bells" VALUES('formats','jobs',1);
INSERT INTO "stipt_bells" VALUES('formats','watches',7);
INSERT INTO "stipt_bells" VALUES('formats','reports',2);
INSERT INTO "stipt_bells" VALUES('formats','deliveries',4);
CREATE TABLE stipt_deliveries (
	id INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	job TEXT, 
	revision BIGINT, 
	slot TEXT, 
	report TEXT, 
	destination TEXT NOT NULL, 
	body TEXT NOT NULL, 
	uncovered BOOLEAN NOT NULL, 
	scheduled_at BIGINT NOT NULL, 
	woken_at BIGINT NOT NULL, 
	claimed_at BIGINT NOT NULL, 
	started_at BIGINT, 
	finished_at BIGINT, 
	state TEXT NOT NULL, 
	queued BOOLEAN NOT NULL, 
	due_at BIGINT NOT NULL, 
	start_by BIGINT NOT NULL, 
	timeout BIGINT, 
	expires_at BIGINT NOT NULL, 
	runner TEXT, 
	fence INTEGER DEFAULT '0' NOT NULL, 
	idempotent BOOLEAN, 
	attempts INTEGER DEFAULT '0' NOT NULL, 
	calls INTEGER DEFAULT '0' NOT NULL, 
	detail TEXT, 
	exit_code INTEGER, 
	output TEXT, 
	resent_at BIGINT, 
	dismissed_at BIGINT, called_at BIGINT, 
	PRIMARY KEY (id), 
	CONSTRAINT stipt_deliveries_once UNIQUE (app, job, slot, destination), 
	UNIQUE ("key")
);
INSERT INTO "stipt_deliveries" VALUES(1,'formats','a_1577ab44ff4b1acb079bfe3f','alert',NULL,NULL,NULL,NULL,'ops','{"type": "alert", "key": "a_1577ab44ff4b1acb079bfe3f", "app": "formats", "event": "unread", "job": null, "text": "agent has not read the report r_a85515b65c67738c39006e45: Watch w_c6042c673d54387e (it) completed: the answer came after 0s. Answer: done"}',0,1768868100000,1768868100000,1768868100000,1768868100000,1768868100000,'delivered',0,1768868100000,1768954500000,NULL,1768954530000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(2,'formats','f_9696fa26bf3e5a3acecd0946','plan','daily',3,'1768899600000',NULL,'out','{"type": "firing", "key": "f_9696fa26bf3e5a3acecd0946", "app": "formats", "job": "daily", "label": null, "scheduled_at": "2026-01-20T09:00:00+00:00", "recovered": false, "text": "daily at 2026-01-20T09:00:00+00:00", "data": null}',0,1768899600000,1768899600000,1768899600000,1768899600000,1768899600000,'delivered',0,1768899600000,1768903200000,NULL,1768903230000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(3,'formats','f_b1af30a5c14e9a9f73e18a67','plan','rule',2,'1768910400000',NULL,'out','{"type": "firing", "key": "f_b1af30a5c14e9a9f73e18a67", "app": "formats", "job": "rule", "label": null, "scheduled_at": "2026-01-20T12:00:00+00:00", "recovered": false, "text": "rule at 2026-01-20T12:00:00+00:00", "data": null}',0,1768910400000,1768910400000,1768910400000,1768910400000,1768910400000,'delivered',0,1768910400000,1768996800000,NULL,1768996830000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(4,'formats','a_892b673285f8bf039223238a','alert',NULL,NULL,NULL,NULL,'ops','{"type": "alert", "key": "a_892b673285f8bf039223238a", "app": "formats", "event": "unread", "job": null, "text": "agent has not read the report r_c04ca08269f608ad5ab0a06e: Watch w_2e1a578bb93b36f7 (it) expired: it did not happen: no signal came by 2026-01-20T01:00:00+00:00."}',0,1768954500000,1768954500000,1768954500000,1768954500000,1768954500000,'delivered',0,1768954500000,1769040900000,NULL,1769040930000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(5,'formats','f_ff7ca077c81e070d68262772','plan','daily',3,'1768986000000',NULL,'out','{"type": "firing", "key": "f_ff7ca077c81e070d68262772", "app": "formats", "job": "daily", "label": null, "scheduled_at": "2026-01-21T09:00:00+00:00", "recovered": false, "text": "daily at 2026-01-21T09:00:00+00:00", "data": null}',0,1768986000000,1768986000000,1768986000000,1768986000000,1768986000000,'delivered',0,1768986000000,1768989600000,NULL,1768989630000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(6,'formats','f_d1cb0563e80371fb77f98c28','plan','rule',2,'1768996800000',NULL,'out','{"type": "firing", "key": "f_d1cb0563e80371fb77f98c28", "app": "formats", "job": "rule", "label": null, "scheduled_at": "2026-01-21T12:00:00+00:00", "recovered": false, "text": "rule at 2026-01-21T12:00:00+00:00", "data": null}',0,1768996800000,1768996800000,1768996800000,1768996800000,1768996800000,'delivered',0,1768996800000,1769083200000,NULL,1769083230000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(7,'formats','f_f1c9ec4eba413c04cdf964bc','plan','pay',1,'2026-01',NULL,'out','{"type": "firing", "key": "f_f1c9ec4eba413c04cdf964bc", "app": "formats", "job": "pay", "label": null, "scheduled_at": "2026-01-22T09:00:00+09:00", "recovered": false, "text": "pay at 2026-01-22T09:00:00+09:00", "data": null}',0,1769040000000,1769040000000,1769040000000,1769040000000,1769040000000,'delivered',0,1769040000000,1769126400000,NULL,1769126430000,'host:16520:1aba68',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(8,'formats','a_ce7723f720d84479c5272c81','alert',NULL,NULL,NULL,NULL,'ops','{"type": "alert", "key": "a_ce7723f720d84479c5272c81", "app": "formats", "event": "missed", "job": "daily", "text": "Job daily missed 2 firings, from 2026-01-22T09:00:00+00:00 to 2026-01-23T09:00:00+00:00: no runner came within its lookback of 1h."}',0,1769169600000,1769169600000,1769169600000,1769169600000,1769169600000,'delivered',0,1769169600000,1769256000000,NULL,1769256030000,'host:16520:eedecc',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(9,'formats','f_1fd67959644190f810b2f08a','plan','daily',3,'1769245200000',NULL,'out','{"type": "firing", "key": "f_1fd67959644190f810b2f08a", "app": "formats", "job": "daily", "label": null, "scheduled_at": "2026-01-24T09:00:00+00:00", "recovered": false, "text": "daily at 2026-01-24T09:00:00+00:00", "data": null}',0,1769245200000,1769245200000,1769245200000,1769245200000,1769245200000,'failed',0,1769245200000,1769248800000,NULL,1769248830000,'host:16520:eedecc',1,0,1,1,'error',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(10,'formats','a_30b77535ed6fb4f292742ea3','alert',NULL,NULL,NULL,NULL,'ops','{"type": "alert", "key": "a_30b77535ed6fb4f292742ea3", "app": "formats", "event": "failed", "job": "daily", "text": "Job daily: delivery f_1fd67959644190f810b2f08a to out failed (error)."}',0,1769245200000,1769245200000,1769245200000,1769245200000,1769245200000,'delivered',0,1769245200000,1769331600000,NULL,1769331630000,'host:16520:eedecc',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE stipt_extensions (
	number INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	watch TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	"by" TEXT NOT NULL, 
	old BIGINT NOT NULL, 
	new BIGINT NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "stipt_extensions" VALUES(1,'formats','w_709f0d6ae59a6c79',1768867200000,'user',1771459200000,1774051200000);
CREATE TABLE stipt_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT stipt_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "stipt_format" VALUES('0002');
CREATE TABLE stipt_gaps (
	id INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	job TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	starts_at BIGINT NOT NULL, 
	ends_at BIGINT NOT NULL, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "stipt_gaps" VALUES(1,'formats','daily',3,1768986000001,1769166000000,'missed');
CREATE TABLE stipt_health (
	app TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	trials INTEGER NOT NULL, 
	cooling_since BIGINT NOT NULL, 
	repeats INTEGER NOT NULL, 
	repeats_since BIGINT NOT NULL, recovered_at BIGINT DEFAULT '0' NOT NULL, step_since BIGINT DEFAULT '0' NOT NULL, pace INTEGER DEFAULT '0' NOT NULL, step_calls INTEGER DEFAULT '0' NOT NULL, step_answers INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (app, kind, name)
);
INSERT INTO "stipt_health" VALUES('formats','destination','out',1,0,1769245200000,0,0,0,0,0,0,0);
CREATE TABLE stipt_jobs (
	app TEXT NOT NULL, 
	name TEXT NOT NULL, 
	source TEXT NOT NULL, dropped_at BIGINT, 
	PRIMARY KEY (app, name)
);
INSERT INTO "stipt_jobs" VALUES('formats','pay','config',NULL);
INSERT INTO "stipt_jobs" VALUES('formats','rule','config',NULL);
INSERT INTO "stipt_jobs" VALUES('formats','daily','config',NULL);
CREATE TABLE stipt_ledger (
	id TEXT NOT NULL, 
	retired TEXT, 
	predecessor TEXT, 
	successor TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "stipt_ledger" VALUES('3ffd221e98284a16b6aa289e1da3bb06',NULL,NULL,NULL);
CREATE TABLE stipt_measurements (
	number INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	watch TEXT, 
	at BIGINT NOT NULL, 
	took BIGINT NOT NULL, 
	finished BOOLEAN NOT NULL, 
	size DOUBLE, requester TEXT, 
	PRIMARY KEY (number), 
	UNIQUE (watch)
);
INSERT INTO "stipt_measurements" VALUES(1,'formats','import','w_c6042c673d54387e',1768867200000,0,1,NULL,NULL);
CREATE TABLE stipt_reports (
	number INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	id TEXT NOT NULL, 
	original TEXT NOT NULL, 
	inbox TEXT NOT NULL, 
	watch TEXT NOT NULL, 
	event TEXT NOT NULL, 
	text TEXT NOT NULL, 
	made_at BIGINT NOT NULL, 
	read_at BIGINT, 
	read_by BIGINT, 
	alerted BOOLEAN NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (id)
);
INSERT INTO "stipt_reports" VALUES(1,'formats','r_a85515b65c67738c39006e45','r_a85515b65c67738c39006e45','agent','w_c6042c673d54387e','completed','Watch w_c6042c673d54387e (it) completed: the answer came after 0s. Answer: done',1768867200000,NULL,1768868100000,1);
INSERT INTO "stipt_reports" VALUES(2,'formats','r_c04ca08269f608ad5ab0a06e','r_c04ca08269f608ad5ab0a06e','agent','w_2e1a578bb93b36f7','expired','Watch w_2e1a578bb93b36f7 (it) expired: it did not happen: no signal came by 2026-01-20T01:00:00+00:00.',1768870800000,NULL,1768871700000,1);
CREATE TABLE stipt_revisions (
	id INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	job TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	policy TEXT NOT NULL, 
	evaluator INTEGER NOT NULL, 
	paused BOOLEAN NOT NULL, 
	published_at BIGINT NOT NULL, 
	starts_at BIGINT NOT NULL, 
	ends_at BIGINT, 
	cursor BIGINT NOT NULL, 
	furthest_cursor BIGINT, 
	runway_source TEXT, 
	runway_ends_at BIGINT, 
	version BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "stipt_revisions" VALUES(1,'formats','pay','f411cb515791ade95af50f56aec3c61e550981ee2079706bfbcc1bb58694bd85','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"month","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1768867200000,1768867200000,NULL,1769040000001,NULL,'file:closures.csv',1830265200000,1);
INSERT INTO "stipt_revisions" VALUES(2,'formats','rule','4c58c065cc7d44b756893c337f1591fc3e678c03b1241cb1b8718dee7bc81d6a','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1768867200000,1768867200000,NULL,1768996800001,NULL,NULL,NULL,1);
INSERT INTO "stipt_revisions" VALUES(3,'formats','daily','9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1768867200000,1768867200000,NULL,1769245200001,NULL,NULL,NULL,1);
CREATE TABLE stipt_runners (
	id TEXT NOT NULL, 
	app TEXT NOT NULL, 
	role TEXT NOT NULL, 
	host TEXT NOT NULL, 
	user TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	pid_space TEXT NOT NULL, 
	runs_commands BOOLEAN NOT NULL, 
	script TEXT NOT NULL, 
	started_at BIGINT NOT NULL, 
	seen_at BIGINT NOT NULL, 
	alive_until BIGINT NOT NULL, 
	fault TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "stipt_runners" VALUES('host:16520:eedecc','formats','runner','host','user',16520,'',1,'run.py',1769169600000,1769256000000,1769256000000,NULL);
CREATE TABLE stipt_snapshot_parts (
	digest TEXT NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "stipt_snapshot_parts" VALUES('06437ce4473f27fb743f7a61d3f21b82ad3e0bea542b275d74ec569d24953393','{"asof":"791f5d2b9f6d","covering":"2026..2027","kind":"dates","labels":["New Year","Inventory"],"rows":[20454,20476],"source":"file:closures.csv","warnings":[]}');
INSERT INTO "stipt_snapshot_parts" VALUES('4c58c065cc7d44b756893c337f1591fc3e678c03b1241cb1b8718dee7bc81d6a','{"calendar":null,"language":"rrule","tables":{},"text":"DTSTART:20260120T120000Z\nRRULE:FREQ=DAILY;COUNT=2","tz":null,"zones":{"UTC":"d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824"}}');
INSERT INTO "stipt_snapshot_parts" VALUES('6c4ced471871c871d7a7429dca20b1f8ebceadb67abeee64ba1b44d07a8eeb56','VFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAVFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAJAAAAAwAAAAz/////ZcKkcP/////XPgJw/////9ftWfD/////2Pj6cP/////ZzTvw/////9sHAPD/////260d8P/////c5uLw/////92M//ACAQIBAgECAQIAAIMDAAAAAIygAQQAAH6QAAhMTVQASkRUAEpTVAAKSlNULTkK');
INSERT INTO "stipt_snapshot_parts" VALUES('9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254','{"calendar":null,"language":"cron","tables":{},"text":"0 9 * * *","tz":"UTC","zones":{"UTC":"d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824"}}');
INSERT INTO "stipt_snapshot_parts" VALUES('d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824','VFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAVFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAQAAAAAAABVVEMAClVUQzAK');
INSERT INTO "stipt_snapshot_parts" VALUES('f411cb515791ade95af50f56aec3c61e550981ee2079706bfbcc1bb58694bd85','{"calendar":{"closed":["06437ce4473f27fb743f7a61d3f21b82ad3e0bea542b275d74ec569d24953393"],"open":[],"weekend":[5,6]},"language":"kairos","tables":{},"text":"everyDay |> within(month) |> nth(25) |> roll(Preceding, on: bizDay) |> at(T09:00)","tz":"Asia/Tokyo","zones":{"Asia/Tokyo":"6c4ced471871c871d7a7429dca20b1f8ebceadb67abeee64ba1b44d07a8eeb56"}}');
CREATE TABLE stipt_watches (
	number INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	"key" TEXT, 
	runner TEXT, 
	stale BOOLEAN NOT NULL, 
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	requester TEXT NOT NULL, 
	reply_to TEXT NOT NULL, 
	probe TEXT NOT NULL, 
	place TEXT, 
	commands BOOLEAN NOT NULL, 
	every BIGINT, 
	look_timeout BIGINT NOT NULL, 
	has_check BOOLEAN NOT NULL, 
	budget INTEGER NOT NULL, 
	linger BIGINT NOT NULL, 
	unread_after BIGINT NOT NULL, 
	kind TEXT, 
	size DOUBLE, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	deadline_basis TEXT NOT NULL, 
	deadline_reason TEXT NOT NULL, 
	state TEXT NOT NULL, 
	open BOOLEAN NOT NULL, 
	ended_at BIGINT, 
	late BOOLEAN NOT NULL, 
	reason TEXT, 
	answer TEXT, 
	looks BIGINT NOT NULL, 
	looked_at BIGINT, 
	seen_at BIGINT, 
	observation TEXT, 
	detail TEXT, 
	mark TEXT, 
	mark_since BIGINT, 
	errors BIGINT NOT NULL, 
	error TEXT, 
	resume_at BIGINT NOT NULL, 
	budget_used INTEGER NOT NULL, 
	checked_at BIGINT, 
	checked_mark TEXT, 
	progress DOUBLE, 
	first_progress DOUBLE, 
	first_progress_at BIGINT, 
	told_degraded BOOLEAN NOT NULL, 
	told_at_risk BOOLEAN NOT NULL, remote BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (number), 
	CONSTRAINT stipt_watches_key UNIQUE (app, requester, "key"), 
	UNIQUE (id)
);
INSERT INTO "stipt_watches" VALUES(1,'formats',NULL,NULL,0,'w_c6042c673d54387e','it','agent','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,3600000,900000,'import',NULL,1768867200000,1768870800000,'stated','stated as 1h','completed',0,1768867200000,0,'the answer came after 0s','done',0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0,0);
INSERT INTO "stipt_watches" VALUES(2,'formats',NULL,'host:16520:1aba68',0,'w_2e1a578bb93b36f7','it','agent','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,3600000,900000,NULL,NULL,1768867200000,1768870800000,'stated','stated as 1h','expired',0,1768870800000,0,'it did not happen: no signal came by 2026-01-20T01:00:00+00:00',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0,0);
INSERT INTO "stipt_watches" VALUES(3,'formats',NULL,NULL,0,'w_709f0d6ae59a6c79','it','agent','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,86400000,900000,NULL,NULL,1768867200000,1774051200000,'stated','stated as 60d','waiting',1,NULL,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0,0);
CREATE INDEX stipt_alerts_standing ON stipt_alerts (app) WHERE standing IS 1;
CREATE INDEX stipt_deliveries_active ON stipt_deliveries (app, job, destination) WHERE state IN ('pending', 'sending') AND queued IS 0;
CREATE INDEX stipt_deliveries_expiring ON stipt_deliveries (app, expires_at) WHERE state = 'pending';
CREATE INDEX stipt_deliveries_job ON stipt_deliveries (app, job, scheduled_at);
CREATE INDEX stipt_deliveries_queued ON stipt_deliveries (app, job, destination, scheduled_at) WHERE queued IS 1;
CREATE INDEX stipt_deliveries_ready ON stipt_deliveries (app, due_at, destination) WHERE state = 'pending' AND queued IS 0;
CREATE INDEX stipt_deliveries_troubled ON stipt_deliveries (app, job) WHERE state IN ('failed', 'expired', 'unknown') AND dismissed_at IS NULL;
CREATE INDEX stipt_extensions_watch ON stipt_extensions (watch);
CREATE INDEX stipt_gaps_job ON stipt_gaps (app, job, ends_at);
CREATE INDEX stipt_measurements_kind ON stipt_measurements (app, kind, number);
CREATE INDEX stipt_reports_awaiting ON stipt_reports (app, alerted, read_by) WHERE read_by IS NOT NULL;
CREATE INDEX stipt_reports_unread ON stipt_reports (app, inbox, number) WHERE read_at IS NULL;
CREATE INDEX stipt_reports_watch ON stipt_reports (watch);
CREATE INDEX stipt_revisions_current ON stipt_revisions (app, job) WHERE ends_at IS NULL;
CREATE INDEX stipt_revisions_job ON stipt_revisions (app, job, id);
CREATE INDEX stipt_revisions_version ON stipt_revisions (app, version);
CREATE INDEX stipt_watches_expiring ON stipt_watches (app, expires_at) WHERE ended_at IS NULL;
CREATE INDEX stipt_watches_held ON stipt_watches (app, runner, place, commands) WHERE open IS 1;
CREATE INDEX stipt_watches_requester ON stipt_watches (app, requester, number);
CREATE INDEX stipt_watches_stale ON stipt_watches (app, runner) WHERE stale IS 1;
CREATE INDEX stipt_watches_waiting ON stipt_watches (app, requester) WHERE ended_at IS NULL;
CREATE INDEX stipt_measurements_requester ON stipt_measurements (app, kind, requester, number);
COMMIT;
