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
INSERT INTO "stipt_alerts" VALUES('shop','failed f_6bdd87611d81b90d35e1154f 1','a_a45a03978ac43306f4273a8b','failed','bad','Job bad: delivery f_6bdd87611d81b90d35e1154f to bad failed (ValueError: no funds).',1798512998401,0);
INSERT INTO "stipt_alerts" VALUES('shop','failed f_7cefbb190ae39691de1a43fd 1','a_b88d7cddb6acbb80a9075825','failed','bad','Job bad: delivery f_7cefbb190ae39691de1a43fd to bad failed (ValueError: no funds).',1798512999934,0);
CREATE TABLE stipt_apps (
	name TEXT NOT NULL, 
	alert_to TEXT NOT NULL, 
	jobs_version BIGINT NOT NULL, 
	pruned_before BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "stipt_apps" VALUES('shop','[]',2,NULL);
CREATE TABLE stipt_bells (
	app TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	rings BIGINT NOT NULL, 
	PRIMARY KEY (app, topic)
);
INSERT INTO "stipt_bells" VALUES('shop','jobs',2);
INSERT INTO "stipt_bells" VALUES('shop','deliveries',4);
INSERT INTO "stipt_bells" VALUES('shop','watches',5);
INSERT INTO "stipt_bells" VALUES('shop','reports',2);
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
	dismissed_at BIGINT, 
	PRIMARY KEY (id), 
	CONSTRAINT stipt_deliveries_once UNIQUE (app, job, slot, destination), 
	UNIQUE ("key")
);
INSERT INTO "stipt_deliveries" VALUES(1,'shop','f_48ca82645a94fc9214e00217','plan','tick',1,'1798512997000',NULL,'tick','{"type": "firing", "key": "f_48ca82645a94fc9214e00217", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:37+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:37+01:00", "data": {"note": "é"}}',0,1798512997000,1798512997000,1798512997000,1798512997002,1798512997004,'delivered',0,1798512997000,1798599397000,NULL,1798685797000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(2,'shop','f_08f2126f0645836128e94b54','plan','rested',2,'1798512997000',NULL,'rested','{"type": "firing", "key": "f_08f2126f0645836128e94b54", "app": "shop", "job": "rested", "label": null, "scheduled_at": "2026-12-29T02:56:37+00:00", "recovered": false, "text": "rested at 2026-12-29T02:56:37+00:00", "data": null}',0,1798512997000,1798512997000,1798512997000,1798512997001,1798512997003,'delivered',0,1798512997000,1798599397000,NULL,1798685797000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(3,'shop','f_1a8afe0f06845b4753066887','plan','tick',1,'1798512998000',NULL,'tick','{"type": "firing", "key": "f_1a8afe0f06845b4753066887", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:38+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:38+01:00", "data": {"note": "é"}}',0,1798512998000,1798512998000,1798512998000,1798512998002,1798512998002,'delivered',0,1798512998000,1798599398000,NULL,1798685798000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(4,'shop','f_e4f39e884039ed17bcc53e47','plan','rested',2,'1798512998000',NULL,'rested','{"type": "firing", "key": "f_e4f39e884039ed17bcc53e47", "app": "shop", "job": "rested", "label": null, "scheduled_at": "2026-12-29T02:56:38+00:00", "recovered": false, "text": "rested at 2026-12-29T02:56:38+00:00", "data": null}',0,1798512998000,1798512998000,1798512998000,1798512998001,1798512998002,'delivered',0,1798512998000,1798599398000,NULL,1798685798000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(5,'shop','f_6bdd87611d81b90d35e1154f','manual','bad',3,NULL,NULL,'bad','{"type": "firing", "key": "f_6bdd87611d81b90d35e1154f", "app": "shop", "job": "bad", "label": null, "scheduled_at": "2026-12-29T02:56:38.380+00:00", "recovered": false, "text": "bad at 2026-12-29T02:56:38.380+00:00", "data": null}',0,1798512998380,1798512998380,1798512998380,1798512999407,1798512999408,'delivered',0,1798512999397,1798599399397,NULL,1798685799397,'old-host:1408:d024c8',2,0,2,1,NULL,NULL,NULL,1798512999397,NULL);
INSERT INTO "stipt_deliveries" VALUES(6,'shop','f_e5624a7ec69bfefaf9652f5d','plan','tick',1,'1798512999000',NULL,'tick','{"type": "firing", "key": "f_e5624a7ec69bfefaf9652f5d", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:39+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:39+01:00", "data": {"note": "é"}}',0,1798512999000,1798512999000,1798512999000,1798512999002,1798512999002,'delivered',0,1798512999000,1798599399000,NULL,1798685799000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(7,'shop','f_7cefbb190ae39691de1a43fd','manual','bad',3,NULL,NULL,'bad','{"type": "firing", "key": "f_7cefbb190ae39691de1a43fd", "app": "shop", "job": "bad", "label": null, "scheduled_at": "2026-12-29T02:56:39.908+00:00", "recovered": false, "text": "bad at 2026-12-29T02:56:39.908+00:00", "data": null}',0,1798512999908,1798512999908,1798512999908,1798512999922,1798512999927,'failed',0,1798512999908,1798599399908,NULL,1798685799908,'old-host:1408:d024c8',1,0,1,1,'ValueError: no funds',NULL,'Traceback (most recent call last):
  File "site-packages/stipt/calls/destinations/python.py", line 30, in send
    await call_function(self._function, message_for(call))
  File "site-packages/stipt/calls/threads.py", line 79, in call_function
    result = plainly() if inspect.iscoroutinefunction(function) else await in_thread(plainly)
                                                                     ^^^^^^^^^^^^^^^^^^^^^^^^
  File "site-packages/stipt/calls/threads.py", line 66, in in_thread
    return await asyncio.get_running_loop().run_in_executor(_THREADS, context.run, function, *args)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "site-packages/stipt/calls/threads.py", line 36, in work
    future.set_result(fn(*args, **kwargs))
                      ^^^^^^^^^^^^^^^^^^^
  File "site-packages/stipt/calls/threads.py", line 74, in plainly
    return function(*args)
           ^^^^^^^^^^^^^^^
  File "/srv/shop/shop.py", line 14, in bad
    if n["bad"] != 2: raise ValueError("no funds")
                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
ValueError: no funds
',NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(8,'shop','f_beb67b905ae4c59d40aea244','manual','slow',4,NULL,NULL,'slow','{"type": "firing", "key": "f_beb67b905ae4c59d40aea244", "app": "shop", "job": "slow", "label": null, "scheduled_at": "2026-12-29T02:56:39.958+00:00", "recovered": false, "text": "slow at 2026-12-29T02:56:39.958+00:00", "data": null}',0,1798512999958,1798512999958,1798512999958,1798512999961,NULL,'sending',0,1798512999958,1798599399958,NULL,1798685799958,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(9,'shop','f_f6ae2f8eb3803cf843e277fb','plan','tick',1,'1798513000000',NULL,'tick','{"type": "firing", "key": "f_f6ae2f8eb3803cf843e277fb", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:40+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:40+01:00", "data": {"note": "é"}}',0,1798513000000,1798513000000,1798513000000,1798513000002,1798513000002,'delivered',0,1798513000000,1798599400000,NULL,1798685800000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stipt_deliveries" VALUES(10,'shop','f_03a96e8c48510e99cbb5466f','plan','tick',1,'1798513001000',NULL,'tick','{"type": "firing", "key": "f_03a96e8c48510e99cbb5466f", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:41+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:41+01:00", "data": {"note": "é"}}',0,1798513001000,1798513001000,1798513001000,1798513001001,1798513001002,'delivered',0,1798513001000,1798599401000,NULL,1798685801000,'old-host:1408:d024c8',1,0,1,1,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "stipt_extensions" VALUES(1,'shop','w_d557f0f01bca466b',1798512999952,'stipt',1798516599946,1798520199952);
CREATE TABLE stipt_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT stipt_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "stipt_format" VALUES('0001');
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
INSERT INTO "stipt_gaps" VALUES(1,'shop','rested',2,1798512998001,1798512998366,'paused');
CREATE TABLE stipt_health (
	app TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	trials INTEGER NOT NULL, 
	cooling_since BIGINT NOT NULL, 
	repeats INTEGER NOT NULL, 
	repeats_since BIGINT NOT NULL, 
	PRIMARY KEY (app, kind, name)
);
INSERT INTO "stipt_health" VALUES('shop','destination','bad',1,0,1798512999934,0,0);
CREATE TABLE stipt_jobs (
	app TEXT NOT NULL, 
	name TEXT NOT NULL, 
	source TEXT NOT NULL, 
	PRIMARY KEY (app, name)
);
INSERT INTO "stipt_jobs" VALUES('shop','tick','code');
INSERT INTO "stipt_jobs" VALUES('shop','rested','code');
INSERT INTO "stipt_jobs" VALUES('shop','bad','code');
INSERT INTO "stipt_jobs" VALUES('shop','slow','code');
CREATE TABLE stipt_ledger (
	id TEXT NOT NULL, 
	retired TEXT, 
	predecessor TEXT, 
	successor TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "stipt_ledger" VALUES('70cfb00baa8a486c8f4ae183abd75610',NULL,NULL,NULL);
CREATE TABLE stipt_measurements (
	number INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	watch TEXT, 
	at BIGINT NOT NULL, 
	took BIGINT NOT NULL, 
	finished BOOLEAN NOT NULL, 
	size DOUBLE, 
	PRIMARY KEY (number), 
	UNIQUE (watch)
);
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
INSERT INTO "stipt_reports" VALUES(1,'shop','r_d3d78098c83043fbf2524ff2','r_d3d78098c83043fbf2524ff2','agent','w_8071335601bf5d55','completed','Watch w_8071335601bf5d55 (done) completed: the answer came after 11ms. Answer: yes',1798512999923,NULL,1798513899923,0);
INSERT INTO "stipt_reports" VALUES(2,'shop','r_81b009b60495f1559dfc00f9','r_81b009b60495f1559dfc00f9','agent','w_943575a2771e9f73','expired','Watch w_943575a2771e9f73 (expired) expired: it did not happen: no signal came by 2026-12-29T02:56:40.042+00:00.',1798513000044,NULL,1798513900044,0);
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
INSERT INTO "stipt_revisions" VALUES(1,'shop','tick','1ed23deda38f441054b9f6bf3d27aaeecc64764f92ea25f29f06638e59105e0a','{"catch_up":"all","data":{"note":"é"},"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["tick"]}',1,0,1798512996057,1798512996057,NULL,1798513001001,NULL,NULL,NULL,1);
INSERT INTO "stipt_revisions" VALUES(2,'shop','rested','dc2c0718424cc0f56772114f5d00bfad682e30eca8f5857257d9b5601082bdc1','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["rested"]}',1,0,1798512996057,1798512996057,1798512998366,1798512998366,NULL,NULL,NULL,2);
INSERT INTO "stipt_revisions" VALUES(3,'shop','bad','ee230659704bde6db40c709da38932f0abae9e0ff6fcb274255dcce1742cabaa','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["bad"]}',1,0,1798512996057,1798512996057,NULL,1798512996057,NULL,NULL,NULL,1);
INSERT INTO "stipt_revisions" VALUES(4,'shop','slow','ee230659704bde6db40c709da38932f0abae9e0ff6fcb274255dcce1742cabaa','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["slow"]}',1,0,1798512996057,1798512996057,NULL,1798512996057,NULL,NULL,NULL,1);
INSERT INTO "stipt_revisions" VALUES(5,'shop','rested','dc2c0718424cc0f56772114f5d00bfad682e30eca8f5857257d9b5601082bdc1','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["rested"]}',1,1,1798512998366,1798512998366,NULL,1798512998366,NULL,NULL,NULL,2);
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
INSERT INTO "stipt_runners" VALUES('old-host:1408:d024c8','shop','runner','old-host','stipt',1408,'',1,'/srv/shop/shop.py',1798512996067,1798513001101,1798513011101,NULL);
CREATE TABLE stipt_snapshot_parts (
	digest TEXT NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "stipt_snapshot_parts" VALUES('1ed23deda38f441054b9f6bf3d27aaeecc64764f92ea25f29f06638e59105e0a','{"calendar":null,"language":"cron","tables":{},"text":"* * * * * *","tz":"Europe/Amsterdam","zones":{"Europe/Amsterdam":"7967398655918e97a45d401a145166b77fd6b95ae814a0110a76346f0ce7810f"}}');
INSERT INTO "stipt_snapshot_parts" VALUES('7967398655918e97a45d401a145166b77fd6b95ae814a0110a76346f0ce7810f','VFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAVFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABmAAAABgAAABr/////Vrbf5v////9t6MgA/////5hESYD/////mwwlcP////+b1drw/////5zZrpD/////naS1kP////+euZCQ/////5+El5D/////n874MP////+gYKXw/////6F+u3D/////oi4S8P////+jekzw/////6Q1gfD/////pV4jcP////+mJTXw/////6cnm/D/////qCoB8P////+pB33w/////6nuNHD/////qudf8P////+r11Dw/////6zHQfD/////rcmn8P////+upyPw/////6+gT3D/////sIcF8P////+xiWvw/////7JwTKD/////s3KyoP////+0UC6g/////7VJWiD/////tjAQoP////+3Mnag/////7gP8qD/////uP/joP////+579Sg/////7rWiyD/////u9jxIP////+8yOIg/////7240yD/////vp+JoP////+/mLUg/////8CbGyD/////wXiXIP/////CaIgg/////8NYeSD/////xD8voP/////FOFsg/////8Y6wSD/////x1jWoP/////H2gmg/////8hKGSD/////zOdLEP/////NqReQ/////86iQxD/////z5I0EP/////Qbl6Q/////9FyFhD/////0k5AkP/////TkUAQ/////9RLI5AAAAAADaRjkAAAAAAOixoQAAAAAA+ERZAAAAAAEHQ2kAAAAAARZCeQAAAAABJUGJAAAAAAE01EEAAAAAAUM/qQAAAAABUj65AAAAAAFhPckAAAAAAXA82QAAAAABfzvpAAAAAAGOOvkAAAAAAZ06CQAAAAABrDkZAAAAAAG7y9EAAAAAAcrK4QAAAAAB2cnxAAAAAAHoyQEAAAAAAffIEQAAAAACBschAAAAAAIVxjEAAAAAAiTFQQAAAAACM8RRAAAAAAJCw2EAAAAAAlHCcQAAAAACYMGBAAAAAAJwVDkAAAAAAn9TSQAAAAACjlJZAAAAAAKdUWkAAAAAAqxQeQAAAAACu0+JAAAAAALKTpkAAAAAAtlNqQAAAAAC6Ey5AAAAAAL3S8kAAAAAAwZK2QAAAAADFd2RABAgMEAwQDBAMCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQAAAQaAAAAAAQaAAQAAAAAAAgAAA4QAAwAABwgARAAAA4QARVMTVQAQk1UAFdFVABDRVQAQ0VTVABXRVNUAApDRVQtMUNFU1QsTTMuNS4wLE0xMC41LjAvMwo=');
INSERT INTO "stipt_snapshot_parts" VALUES('d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824','VFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAVFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAQAAAAAAABVVEMAClVUQzAK');
INSERT INTO "stipt_snapshot_parts" VALUES('dc2c0718424cc0f56772114f5d00bfad682e30eca8f5857257d9b5601082bdc1','{"calendar":null,"language":"cron","tables":{},"text":"* * * * * *","tz":"UTC","zones":{"UTC":"d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824"}}');
INSERT INTO "stipt_snapshot_parts" VALUES('ee230659704bde6db40c709da38932f0abae9e0ff6fcb274255dcce1742cabaa','{"calendar":null,"language":"cron","tables":{},"text":"0 0 1 1 *","tz":"UTC","zones":{"UTC":"d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824"}}');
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
	told_at_risk BOOLEAN NOT NULL, 
	PRIMARY KEY (number), 
	CONSTRAINT stipt_watches_key UNIQUE (app, requester, "key"), 
	UNIQUE (id)
);
INSERT INTO "stipt_watches" VALUES(1,'shop',NULL,NULL,0,'w_8071335601bf5d55','done','agent','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,3600000,900000,NULL,NULL,1798512999912,1798516599912,'stated','stated as 1h','completed',0,1798512999923,0,'the answer came after 11ms','yes',0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO "stipt_watches" VALUES(2,'shop',NULL,'old-host:1408:d024c8',0,'w_943575a2771e9f73','expired','agent','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,100,900000,NULL,NULL,1798512999942,1798513000042,'stated','stated as 100ms','expired',0,1798513000044,0,'it did not happen: no signal came by 2026-12-29T02:56:40.042+00:00',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO "stipt_watches" VALUES(3,'shop',NULL,'old-host:1408:d024c8',0,'w_d557f0f01bca466b','open','agent','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,3600000,900000,NULL,NULL,1798512999946,1798520199952,'stated','stated as 2h','waiting',1,NULL,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0);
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
COMMIT;
