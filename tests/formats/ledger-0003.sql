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
INSERT INTO "stipt_alerts" VALUES('formats','failed f_82db231fab7f61564be8495c 1','a_ce6560f7f02f10f3c224117e','failed','daily','Job daily: delivery f_82db231fab7f61564be8495c to out failed (error).',1769331600000,0);
CREATE TABLE stipt_apps (
	name TEXT NOT NULL, 
	alert_to TEXT NOT NULL, 
	jobs_version BIGINT NOT NULL, 
	pruned_before BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "stipt_apps" VALUES('formats','[]',4,NULL);
CREATE TABLE stipt_bells (
	app TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	rings BIGINT NOT NULL, 
	PRIMARY KEY (app, topic)
);
INSERT INTO "stipt_bells" VALUES('formats','jobs',4);
INSERT INTO "stipt_bells" VALUES('formats','watches',10);
INSERT INTO "stipt_bells" VALUES('formats','reports',3);
INSERT INTO "stipt_bells" VALUES('formats','deliveries',7);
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
INSERT INTO "stipt_deliveries" VALUES(11,'formats','s_d7f89fba7b58f22edbe21e1c','seal',NULL,NULL,NULL,NULL,'other','{"type": "seal", "key": "s_d7f89fba7b58f22edbe21e1c", "text": "stipt/formats/39f060fada55bfdc\n22\nh8KcMUqh19AjfVPZWf5aL8Mt7iOV+PYeMbBDvOA/6Rs=\n\n— tests xukHQkF+of58Kq8U890QI6X2xUhufepagKUEdk0ihdiexg0KnbDr8uY9MW2wyCoe1jfT3A9+h8j70Kx8fcrbbzw1Jw8=\n"}',0,1769328000000,1769328000000,1769328000000,1769328000000,1769328000000,'delivered',0,1769328000000,1769414400000,NULL,1769414430000,'host:12159:adf2ac',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,1769328000000);
INSERT INTO "stipt_deliveries" VALUES(12,'formats','f_82db231fab7f61564be8495c','plan','daily',3,'1769331600000',NULL,'out','{"type": "firing", "key": "f_82db231fab7f61564be8495c", "app": "formats", "job": "daily", "label": null, "scheduled_at": "2026-01-25T09:00:00+00:00", "recovered": false, "text": "daily at 2026-01-25T09:00:00+00:00", "data": null}',0,1769331600000,1769331600000,1769331600000,1769331600000,1769334060000,'delivered',0,1769334060000,1769420460000,NULL,1769420490000,'host:12159:adf2ac',2,0,2,1,'accepted',NULL,NULL,1769334060000,NULL,1769334060000);
INSERT INTO "stipt_deliveries" VALUES(13,'formats','s_41c30582a833c93b0d7f0a62','seal',NULL,NULL,NULL,NULL,'other','{"type": "seal", "key": "s_41c30582a833c93b0d7f0a62", "text": "stipt/formats/39f060fada55bfdc\n39\niLga82wpbw/LXH/aWNZUADHW9FXmbP37wdyfZAonm/s=\n\n— tests xukHQtqaJUhWtHZJmn8YKuTjT68pYh4qlpJYzlBThqkYkIojeQJTcIEMsDRvJDzEBEWMdz1b88K4vxlQvmYUO44EJAo=\n"}',0,1769334240000,1769334240000,1769334240000,1769334240000,1769334240000,'delivered',0,1769334240000,1769420640000,NULL,1769420670000,'host:12159:1738de',1,0,1,1,'accepted',NULL,NULL,NULL,NULL,1769334240000);
CREATE TABLE stipt_events (
	id INTEGER NOT NULL, 
	app TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	about TEXT NOT NULL, 
	event TEXT NOT NULL, 
	job TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	point BIGINT NOT NULL, 
	facts TEXT NOT NULL, 
	output TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "stipt_events" VALUES(1,'formats',1769328000000,'revision','imported','pay','1',1768867200000,'{"fingerprint":"f411cb515791ade95af50f56aec3c61e550981ee2079706bfbcc1bb58694bd85","evaluator":1,"paused":false,"starts_at":1768867200000,"settings":{"catch_up":"latest","ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"on_uncovered":"fire","once_per":"month","overlap":"queue","starts_at":null,"timeout":null,"to":["out"]}}',NULL);
INSERT INTO "stipt_events" VALUES(2,'formats',1769328000000,'revision','imported','rule','2',1768867200000,'{"fingerprint":"4c58c065cc7d44b756893c337f1591fc3e678c03b1241cb1b8718dee7bc81d6a","evaluator":1,"paused":false,"starts_at":1768867200000,"settings":{"catch_up":"latest","ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"to":["out"]}}',NULL);
INSERT INTO "stipt_events" VALUES(3,'formats',1769328000000,'revision','imported','daily','3',1768867200000,'{"fingerprint":"9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254","evaluator":1,"paused":false,"starts_at":1768867200000,"settings":{"catch_up":"latest","ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"to":["out"]}}',NULL);
INSERT INTO "stipt_events" VALUES(4,'formats',1769328000000,'gap','imported','daily','1',1768986000001,'{"revision":3,"ends_at":1769166000000,"cause":"missed"}',NULL);
INSERT INTO "stipt_events" VALUES(5,'formats',1769328000000,'delivery','imported','','a_1577ab44ff4b1acb079bfe3f',1768868100000,'{"call":1,"state":"delivered","origin":"alert","destination":"ops","uncovered":false,"woken_at":1768868100000,"claimed_at":1768868100000,"started_at":1768868100000,"finished_at":1768868100000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"b39d58620d42c29bbaf45ed38a845410d702424d7074fa49b116289bb66e6d1a"}',NULL);
INSERT INTO "stipt_events" VALUES(6,'formats',1769328000000,'delivery','imported','daily','f_9696fa26bf3e5a3acecd0946',1768899600000,'{"call":1,"state":"delivered","origin":"plan","destination":"out","revision":3,"slot":"1768899600000","uncovered":false,"woken_at":1768899600000,"claimed_at":1768899600000,"started_at":1768899600000,"finished_at":1768899600000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"cb6cf08070d65c980be9796bc8e9e2bdcb7d1b332bd72ca77268f4766ff61239"}',NULL);
INSERT INTO "stipt_events" VALUES(7,'formats',1769328000000,'delivery','imported','rule','f_b1af30a5c14e9a9f73e18a67',1768910400000,'{"call":1,"state":"delivered","origin":"plan","destination":"out","revision":2,"slot":"1768910400000","uncovered":false,"woken_at":1768910400000,"claimed_at":1768910400000,"started_at":1768910400000,"finished_at":1768910400000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"a98e10d4036d9a4df7a8f8eddf3fe113fc8e98b1687c640225ded7cf0ca12435"}',NULL);
INSERT INTO "stipt_events" VALUES(8,'formats',1769328000000,'delivery','imported','','a_892b673285f8bf039223238a',1768954500000,'{"call":1,"state":"delivered","origin":"alert","destination":"ops","uncovered":false,"woken_at":1768954500000,"claimed_at":1768954500000,"started_at":1768954500000,"finished_at":1768954500000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"965f3ab609e389395677b995b345c1e7523085c658045eb49ae4f89f80f562b8"}',NULL);
INSERT INTO "stipt_events" VALUES(9,'formats',1769328000000,'delivery','imported','daily','f_ff7ca077c81e070d68262772',1768986000000,'{"call":1,"state":"delivered","origin":"plan","destination":"out","revision":3,"slot":"1768986000000","uncovered":false,"woken_at":1768986000000,"claimed_at":1768986000000,"started_at":1768986000000,"finished_at":1768986000000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"260439a8fcbc64ee63ed423b2b82de077f12df32ffbc057547f0b4c3b97285da"}',NULL);
INSERT INTO "stipt_events" VALUES(10,'formats',1769328000000,'delivery','imported','rule','f_d1cb0563e80371fb77f98c28',1768996800000,'{"call":1,"state":"delivered","origin":"plan","destination":"out","revision":2,"slot":"1768996800000","uncovered":false,"woken_at":1768996800000,"claimed_at":1768996800000,"started_at":1768996800000,"finished_at":1768996800000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"8d7998d6a1982d5713c87155cccfdd57cad092a01c654e4f579fec14c43dc3a3"}',NULL);
INSERT INTO "stipt_events" VALUES(11,'formats',1769328000000,'delivery','imported','pay','f_f1c9ec4eba413c04cdf964bc',1769040000000,'{"call":1,"state":"delivered","origin":"plan","destination":"out","revision":1,"slot":"2026-01","uncovered":false,"woken_at":1769040000000,"claimed_at":1769040000000,"started_at":1769040000000,"finished_at":1769040000000,"attempts":1,"runner":"host:16520:1aba68","detail":"accepted","body_sha256":"8ba58269c78341275fdc2fb02b87f21887d011d4f2a4f4135cd3486cfed82c33"}',NULL);
INSERT INTO "stipt_events" VALUES(12,'formats',1769328000000,'delivery','imported','','a_ce7723f720d84479c5272c81',1769169600000,'{"call":1,"state":"delivered","origin":"alert","destination":"ops","uncovered":false,"woken_at":1769169600000,"claimed_at":1769169600000,"started_at":1769169600000,"finished_at":1769169600000,"attempts":1,"runner":"host:16520:eedecc","detail":"accepted","body_sha256":"bdb11c37f08d611bb6750c5a95bba495d99825e3a2e7d009f425022249c7a558"}',NULL);
INSERT INTO "stipt_events" VALUES(13,'formats',1769328000000,'delivery','imported','daily','f_1fd67959644190f810b2f08a',1769245200000,'{"call":1,"state":"failed","origin":"plan","destination":"out","revision":3,"slot":"1769245200000","uncovered":false,"woken_at":1769245200000,"claimed_at":1769245200000,"started_at":1769245200000,"finished_at":1769245200000,"attempts":1,"runner":"host:16520:eedecc","detail":"error","body_sha256":"2dc2b691ca3f4c432122cc020ccef45c0a84520c0b10ac2d23f992c43a7f7e1f"}',NULL);
INSERT INTO "stipt_events" VALUES(14,'formats',1769328000000,'delivery','imported','','a_30b77535ed6fb4f292742ea3',1769245200000,'{"call":1,"state":"delivered","origin":"alert","destination":"ops","uncovered":false,"woken_at":1769245200000,"claimed_at":1769245200000,"started_at":1769245200000,"finished_at":1769245200000,"attempts":1,"runner":"host:16520:eedecc","detail":"accepted","body_sha256":"ad58666298bc0f5cda14925d713e98c788be3d2a86de3a82d75074d57bef2ed5"}',NULL);
INSERT INTO "stipt_events" VALUES(15,'formats',1769328000000,'watch','imported','','w_c6042c673d54387e',1768867200000,'{"name":"it","requester":"agent","expires_at":1768870800000,"state":"completed","ended_at":1768867200000,"late":false,"detail":"the answer came after 0s","probe_sha256":"d5b9366829e3713e77e5f131653eabf1797c7afb2d2288a2e2b5f29accefe3ea","answer_sha256":"a4c3ed04a95a3da14a9d235c83d868bed7c0f45cf7f3faa751ee8f50598d2211"}',NULL);
INSERT INTO "stipt_events" VALUES(16,'formats',1769328000000,'watch','imported','','w_2e1a578bb93b36f7',1768867200000,'{"name":"it","requester":"agent","expires_at":1768870800000,"state":"expired","ended_at":1768870800000,"late":false,"detail":"it did not happen: no signal came by 2026-01-20T01:00:00+00:00","probe_sha256":"d5b9366829e3713e77e5f131653eabf1797c7afb2d2288a2e2b5f29accefe3ea"}',NULL);
INSERT INTO "stipt_events" VALUES(17,'formats',1769328000000,'watch','imported','','w_709f0d6ae59a6c79',1768867200000,'{"name":"it","requester":"agent","expires_at":1774051200000,"state":"waiting","late":false,"probe_sha256":"d5b9366829e3713e77e5f131653eabf1797c7afb2d2288a2e2b5f29accefe3ea"}',NULL);
INSERT INTO "stipt_events" VALUES(18,'formats',1769328000000,'app','upgraded','','',1769328000000,'{}',NULL);
INSERT INTO "stipt_events" VALUES(19,'formats',1769328000000,'revision','removed','pay','1',1768867200000,'{"ends_at":1769328000000}',NULL);
INSERT INTO "stipt_events" VALUES(20,'formats',1769328000000,'revision','removed','rule','2',1768867200000,'{"ends_at":1769328000000}',NULL);
INSERT INTO "stipt_events" VALUES(21,'formats',1769328000000,'gap','skipped','pay','2',1769040000001,'{"revision":1,"ends_at":1769328000000,"cause":"removed"}',NULL);
INSERT INTO "stipt_events" VALUES(22,'formats',1769328000000,'gap','skipped','rule','3',1768996800001,'{"revision":2,"ends_at":1769328000000,"cause":"removed"}',NULL);
INSERT INTO "stipt_events" VALUES(23,'formats',1769328000000,'app','sealed','','',1769328000000,'{"size":22,"text":"stipt/formats/39f060fada55bfdc\n22\nh8KcMUqh19AjfVPZWf5aL8Mt7iOV+PYeMbBDvOA/6Rs=\n\n— tests xukHQkF+of58Kq8U890QI6X2xUhufepagKUEdk0ihdiexg0KnbDr8uY9MW2wyCoe1jfT3A9+h8j70Kx8fcrbbzw1Jw8=\n","after_seal":true}',NULL);
INSERT INTO "stipt_events" VALUES(24,'formats',1769328000000,'delivery','claimed','','s_d7f89fba7b58f22edbe21e1c',1769328000000,'{"origin":"seal","destination":"other","uncovered":false,"woken_at":1769328000000,"body_sha256":"ef4ffec9df77e9c34f3d8e488f3d78bd6f7a3b0ba1d4c0380917c2fdcb90c1a4","after_seal":true}',NULL);
INSERT INTO "stipt_events" VALUES(25,'formats',1769328000000,'delivery','started','','s_d7f89fba7b58f22edbe21e1c',1769328000000,'{"call":1,"runner":"host:12159:adf2ac","after_seal":true}',NULL);
INSERT INTO "stipt_events" VALUES(26,'formats',1769328000000,'delivery','delivered','','s_d7f89fba7b58f22edbe21e1c',1769328000000,'{"call":1,"started_at":1769328000000,"finished_at":1769328000000,"detail":"accepted","after_seal":true}',NULL);
INSERT INTO "stipt_events" VALUES(27,'formats',1769331600000,'delivery','claimed','daily','f_82db231fab7f61564be8495c',1769331600000,'{"origin":"plan","destination":"out","revision":3,"slot":"1769331600000","uncovered":false,"woken_at":1769331600000,"body_sha256":"1bfd2635f7bb30077d7baca8f43d7c60500e19fa6a4c4ddef666e3dbb4dd70e0"}',NULL);
INSERT INTO "stipt_events" VALUES(28,'formats',1769331600000,'delivery','started','daily','f_82db231fab7f61564be8495c',1769331600000,'{"call":1,"runner":"host:12159:adf2ac"}',NULL);
INSERT INTO "stipt_events" VALUES(29,'formats',1769331600000,'delivery','failed','daily','f_82db231fab7f61564be8495c',1769331600000,'{"call":1,"started_at":1769331600000,"finished_at":1769331600000,"detail":"error"}',NULL);
INSERT INTO "stipt_events" VALUES(30,'formats',1769334060000,'delivery','resent','daily','f_82db231fab7f61564be8495c',1769331600000,'{"actor":"ann","reason":"the bank is back"}',NULL);
INSERT INTO "stipt_events" VALUES(31,'formats',1769334060000,'watch','created','','w_d88cc0dab5a5ae61',1769334060000,'{"name":"a signal","requester":"other","probe_sha256":"d5b9366829e3713e77e5f131653eabf1797c7afb2d2288a2e2b5f29accefe3ea","expires_at":1769337660000,"actor":"ann"}',NULL);
INSERT INTO "stipt_events" VALUES(32,'formats',1769334060000,'watch','completed','','w_d88cc0dab5a5ae61',1769334060000,'{"detail":"the answer came after 0s","answer_sha256":"8a798890fe93817163b10b5f7bd2ca4d25d84c52739a645a889c173eee7d9d3d","actor":"ann"}',NULL);
INSERT INTO "stipt_events" VALUES(33,'formats',1769334060000,'delivery','started','daily','f_82db231fab7f61564be8495c',1769331600000,'{"call":2,"runner":"host:12159:adf2ac"}',NULL);
INSERT INTO "stipt_events" VALUES(34,'formats',1769334060000,'delivery','delivered','daily','f_82db231fab7f61564be8495c',1769331600000,'{"call":2,"started_at":1769334060000,"finished_at":1769334060000,"detail":"accepted"}',NULL);
INSERT INTO "stipt_events" VALUES(35,'formats',1769334120000,'revision','superseded','daily','3',1768867200000,'{"ends_at":1769334120000,"actor":"ann","reason":"audit"}',NULL);
INSERT INTO "stipt_events" VALUES(36,'formats',1769334120000,'gap','skipped','daily','4',1769331600001,'{"revision":3,"ends_at":1769334120000,"cause":"paused","actor":"ann","reason":"audit"}',NULL);
INSERT INTO "stipt_events" VALUES(37,'formats',1769334120000,'revision','paused','daily','4',1769334120000,'{"fingerprint":"9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254","evaluator":1,"paused":true,"starts_at":1769334120000,"settings":{"catch_up":"latest","ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"to":["out"]},"actor":"ann","reason":"audit"}',NULL);
INSERT INTO "stipt_events" VALUES(38,'formats',1769334180000,'revision','superseded','daily','4',1769334120000,'{"ends_at":1769334180000,"actor":"ann"}',NULL);
INSERT INTO "stipt_events" VALUES(39,'formats',1769334180000,'revision','resumed','daily','5',1769334180000,'{"fingerprint":"9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254","evaluator":1,"paused":false,"starts_at":1769334180000,"settings":{"catch_up":"latest","ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"to":["out"]},"actor":"ann"}',NULL);
INSERT INTO "stipt_events" VALUES(40,'formats',1769334240000,'app','sealed','','',1769334240000,'{"size":39,"text":"stipt/formats/39f060fada55bfdc\n39\niLga82wpbw/LXH/aWNZUADHW9FXmbP37wdyfZAonm/s=\n\n— tests xukHQtqaJUhWtHZJmn8YKuTjT68pYh4qlpJYzlBThqkYkIojeQJTcIEMsDRvJDzEBEWMdz1b88K4vxlQvmYUO44EJAo=\n","actor":"ann"}',NULL);
INSERT INTO "stipt_events" VALUES(41,'formats',1769334240000,'delivery','claimed','','s_41c30582a833c93b0d7f0a62',1769334240000,'{"origin":"seal","destination":"other","uncovered":false,"woken_at":1769334240000,"body_sha256":"c7f5afe7787c675658442ed56697298a358ece750c890ee5256a127cfacad741","actor":"ann"}',NULL);
INSERT INTO "stipt_events" VALUES(42,'formats',1769334240000,'delivery','started','','s_41c30582a833c93b0d7f0a62',1769334240000,'{"call":1,"runner":"host:12159:1738de"}',NULL);
INSERT INTO "stipt_events" VALUES(43,'formats',1769334240000,'delivery','delivered','','s_41c30582a833c93b0d7f0a62',1769334240000,'{"call":1,"started_at":1769334240000,"finished_at":1769334240000,"detail":"accepted"}',NULL);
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
INSERT INTO "stipt_format" VALUES('0003');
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
INSERT INTO "stipt_gaps" VALUES(2,'formats','pay',1,1769040000001,1769328000000,'removed');
INSERT INTO "stipt_gaps" VALUES(3,'formats','rule',2,1768996800001,1769328000000,'removed');
INSERT INTO "stipt_gaps" VALUES(4,'formats','daily',3,1769331600001,1769334120000,'paused');
CREATE TABLE stipt_health (
	app TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	trials INTEGER NOT NULL, 
	cooling_since BIGINT NOT NULL, 
	repeats INTEGER NOT NULL, 
	repeats_since BIGINT NOT NULL, recovered_at BIGINT DEFAULT '0' NOT NULL, step_since BIGINT DEFAULT '0' NOT NULL, pace INTEGER DEFAULT '0' NOT NULL, step_calls INTEGER DEFAULT '0' NOT NULL, step_answers INTEGER DEFAULT '0' NOT NULL, errors INTEGER DEFAULT '0' NOT NULL, answered_at BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (app, kind, name)
);
INSERT INTO "stipt_health" VALUES('formats','destination','out',0,0,1769245200000,0,0,0,0,0,0,0,0,1769331600000);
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
INSERT INTO "stipt_reports" VALUES(3,'formats','r_88a012c40d5e4844749889c9','r_88a012c40d5e4844749889c9','other','w_d88cc0dab5a5ae61','completed','Watch w_d88cc0dab5a5ae61 (a signal) completed: the answer came after 0s. Answer: yes',1769334060000,NULL,1769334960000,0);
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
INSERT INTO "stipt_revisions" VALUES(1,'formats','pay','f411cb515791ade95af50f56aec3c61e550981ee2079706bfbcc1bb58694bd85','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"month","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1768867200000,1768867200000,1769328000000,1769328000000,NULL,'file:closures.csv',1830265200000,2);
INSERT INTO "stipt_revisions" VALUES(2,'formats','rule','4c58c065cc7d44b756893c337f1591fc3e678c03b1241cb1b8718dee7bc81d6a','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1768867200000,1768867200000,1769328000000,1769328000000,NULL,NULL,NULL,2);
INSERT INTO "stipt_revisions" VALUES(3,'formats','daily','9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1768867200000,1768867200000,1769334120000,1769334120000,NULL,NULL,NULL,3);
INSERT INTO "stipt_revisions" VALUES(4,'formats','daily','9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,1,1769334120000,1769334120000,1769334180000,1769334120000,NULL,NULL,NULL,4);
INSERT INTO "stipt_revisions" VALUES(5,'formats','daily','9d1e91b71c0806455cb008f3df15301c2503e2e72f8fdbad10472f7e14e88254','{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":3600000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["out"]}',1,0,1769334180000,1769334180000,NULL,1769334180000,NULL,NULL,NULL,4);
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
INSERT INTO "stipt_runners" VALUES('host:12159:adf2ac','formats','runner','host','ann',12159,'',1,'run.py',1769328000000,1769334240000,1769334240000,NULL);
INSERT INTO "stipt_runners" VALUES('host:12159:1738de','formats','waiter','host','ann',12159,'',0,'run.py',1769334240000,1769334240000,1769334240000,NULL);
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
CREATE TABLE stipt_streaks (
	app TEXT NOT NULL, 
	lane TEXT NOT NULL, 
	first_at BIGINT NOT NULL, 
	last_at BIGINT NOT NULL, 
	PRIMARY KEY (app, lane)
);
CREATE TABLE stipt_tiles (
	app TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	root BLOB, 
	entries BLOB NOT NULL, 
	PRIMARY KEY (app, number)
);
INSERT INTO "stipt_tiles" VALUES('formats',0,NULL,X'00000000000000010000019BD8B37C00C50044404BCF25A48FA560604B8A4E6923E787C54C076A2B2FC1C356111273F900000000000000020000019BD8B37C009D904069E58CC4D996F0D7A68E27260D7C0D66587D09279428D912897ACF736C00000000000000030000019BD8B37C004F7383890BA552A9AC916713FAB57F13E85BB61091B049427D10305BB65D27AF00000000000000040000019BDFC83A81497069808F490840A985291735C95696F28EAA7A2219EA39302D27D48183DF8400000000000000050000019BD8C137A0EBE058DF7DC4DF5FAF0F828FF17D8ACA28758710702FAEAECB999790FECF7EA700000000000000060000019BDAA1DE80E0A0F18615FFBA35F2E78E5E0429048E7107C821DE3A18D17A9CA92F7FBF2A2F00000000000000070000019BDB46AA00975303A5D5B04DE20E98DAD99CA0AA5CA5695C780ED24304DDE18097A6789D7200000000000000080000019BDDE793A081337B7205AA222FDC81DE28A32746F4C17870CBA9827D2547D3CC02B457C1D500000000000000090000019BDFC83A808F349EA29922DE88BA62E38212A2AD37420973F9E8A7DFAB03826531F63E2025000000000000000A0000019BE06D0600F3EA5AB17107C2CDEF966C5D2A3075DE4623607C9CA70749599119CC74685FB4000000000000000B0000019BE3003400D9677D5056ECCDD14F74C0BCCDCD70C43BBDD58DD32BFAB82B4882CFCC3D6C40000000000000000C0000019BEAB9BE00FAD68C2073EC81AE1ED2974C35ADA7C2177F0610A242FFD8A8693AEBFBF3A81D000000000000000D0000019BEF3B4E8076B17A46575607693D94210786B2FF685C6F45CB26AB242552EFED1AE1D763F0000000000000000E0000019BEF3B4E80BD4AF6255A81BE042251D386A8BA411FD5B1E2CAC4BD8CAC7C0D9340470D25A7000000000000000F0000019BD8B37C00CB20086E9FF6153D38889E774D1A810957FAAC86F07948E6091B3DEDE0738FDB00000000000000100000019BD8B37C000A4A856DDE62DB2E01462857F036C714F685D4D016AC3015E7297B6FCFB9B01D00000000000000110000019BD8B37C00882C5B1FD8DFBA1E60C5BD18A16F21FFAF19F9BC331B7C70332BF2E7176802A800000000000000120000019BF42ABC001E7E5557C172DB4267B82F5A7756AB92C200473A215AAFA900EE2811B0CABA0800000000000000130000019BD8B37C002735644D7D2A7CD0B309CDB4FA98647247D1C2B1CCC2452D371E5142D2C5C7D100000000000000140000019BD8B37C00A345B3144AB95D8A2A12EDA3693B239F3F6C915F042DC93C922E66FFDA9F4D7B00000000000000150000019BE3003401BD1D0F3E426B4CE9262D0178C737968E17ABA87C1BA80CE496D854DFBA356BD800000000000000160000019BE06D0601552380FFA9FF68D3B03BFE3FA0966897DD3080FC8A4408096455878D5D9E8F5C00000000000000170000019BF42ABC00C74219F82F1E45248F93ADC2C81686B1D3F4BEE910023551083FD9F72D386F4F00000000000000180000019BF42ABC00B92CE48403C453D420CCC786A5818E30851ADC60310EA43ABAE453400C213BCF00000000000000190000019BF42ABC00151A02033FB65EBE74AFEC4F86C1F48FDA3053CD77CA66CA4620A31EA1ADDEE6000000000000001A0000019BF42ABC000F84BD1F6395F3F6DF3B940355A8216584F857DC4558ED65749A368FD24F71DE000000000000001B0000019BF461AA8046796D13A189241742420BB689D4397E112F9668B2FA5A6B4612E7686051651F000000000000001C0000019BF461AA80DFE3291CD048F53CB4F2EFBD8BAB85B1A1912F4DEC59E36485D7BDEDBEF2324F000000000000001D0000019BF461AA80E96CE91020C098E479E856771F1470069326708A33E1F9F42B578326D9572223000000000000001E0000019BF461AA804E3A584A397439644F0E26BC7796940FB45849726A3EBF39A1B0590FD2817FFC000000000000001F0000019BF48733E000D381AE17AB341D71AD1D5EFB8D9831C638C8574B211D2F0815D6BD04B8399F00000000000000200000019BF48733E096B36746F8D88DE06F5E92245501150A4443D1E849CFD14C73F54283F78B9FF800000000000000210000019BF461AA80255F532D72F8BE5C1D9A568153846D1FC2A87689180E5E15B0DA1CA2744A7E8400000000000000220000019BF461AA809A1C00655448D92B29FB4FF04C987EA8D258419448CBD600BCD3DCE60460FA7800000000000000230000019BD8B37C00F88B8DE4A28D44F5305C63A32BC5FCFF73187B3CD6E20F9E3E57EB2D4C3B895D00000000000000240000019BF461AA815C6200A08BBEC2433B86EDD79BD7E41196493E18C0B1C410E850007319E4EE4A00000000000000250000019BF4881E40D0A065D79BC681077116361456F0CD2A51CE81E2948B4E99082BB2FECA6C8C1C00000000000000260000019BF4881E40A1DF6F9340B0463A959DBEBD12D9A5BADAB9737EC72C395D83F4E4B753C0CB0800000000000000270000019BF48908A0B94F0FBD2954CFE1DC660B04F5D9ABAEE4ED47DD95CC6CD70A34B4742EC02B89');
CREATE TABLE stipt_trees (
	app TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	horizon BIGINT NOT NULL, 
	closed_until BIGINT NOT NULL, 
	last_event BIGINT NOT NULL, 
	size BIGINT NOT NULL, 
	peaks BLOB NOT NULL, 
	sealed_at BIGINT, 
	PRIMARY KEY (app)
);
INSERT INTO "stipt_trees" VALUES('formats','stipt/formats/39f060fada55bfdc',39,1769334180000,39,39,X'',1769334240000);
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
INSERT INTO "stipt_watches" VALUES(4,'formats',NULL,NULL,0,'w_d88cc0dab5a5ae61','a signal','other','[]','{"folder": null, "name": null, "params": {}, "settings": {}}',NULL,0,NULL,900000,0,8,3600000,900000,NULL,NULL,1769334060000,1769337660000,'stated','stated as 1h','completed',0,1769334060000,0,'the answer came after 0s','yes',0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,NULL,NULL,NULL,NULL,NULL,0,0,0);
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
CREATE INDEX stipt_events_about ON stipt_events (app, about, job, point);
COMMIT;
