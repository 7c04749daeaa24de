CREATE TABLE public.stipt_alerts (
    app text NOT NULL,
    cause text NOT NULL,
    key text NOT NULL,
    event text NOT NULL,
    job text,
    text text NOT NULL,
    raised_at bigint NOT NULL,
    standing boolean NOT NULL
);
CREATE TABLE public.stipt_apps (
    name text NOT NULL,
    alert_to text NOT NULL,
    jobs_version bigint NOT NULL,
    pruned_before bigint
);
CREATE TABLE public.stipt_bells (
    app text NOT NULL,
    topic text NOT NULL,
    rings bigint NOT NULL
);
CREATE TABLE public.stipt_deliveries (
    id bigint NOT NULL,
    app text NOT NULL,
    key text NOT NULL,
    origin text NOT NULL,
    job text,
    revision bigint,
    slot text,
    report text,
    destination text NOT NULL,
    body text NOT NULL,
    uncovered boolean NOT NULL,
    scheduled_at bigint NOT NULL,
    woken_at bigint NOT NULL,
    claimed_at bigint NOT NULL,
    started_at bigint,
    finished_at bigint,
    state text NOT NULL,
    queued boolean NOT NULL,
    due_at bigint NOT NULL,
    start_by bigint NOT NULL,
    timeout bigint,
    expires_at bigint NOT NULL,
    runner text,
    fence integer DEFAULT 0 NOT NULL,
    idempotent boolean,
    attempts integer DEFAULT 0 NOT NULL,
    calls integer DEFAULT 0 NOT NULL,
    detail text,
    exit_code integer,
    output text,
    resent_at bigint,
    dismissed_at bigint
);
CREATE SEQUENCE public.stipt_deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_deliveries_id_seq OWNED BY public.stipt_deliveries.id;
CREATE TABLE public.stipt_extensions (
    number bigint NOT NULL,
    app text NOT NULL,
    watch text NOT NULL,
    at bigint NOT NULL,
    by text NOT NULL,
    old bigint NOT NULL,
    new bigint NOT NULL
);
CREATE SEQUENCE public.stipt_extensions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_extensions_number_seq OWNED BY public.stipt_extensions.number;
CREATE TABLE public.stipt_format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.stipt_gaps (
    id bigint NOT NULL,
    app text NOT NULL,
    job text NOT NULL,
    revision bigint NOT NULL,
    starts_at bigint NOT NULL,
    ends_at bigint NOT NULL,
    reason text NOT NULL
);
CREATE SEQUENCE public.stipt_gaps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_gaps_id_seq OWNED BY public.stipt_gaps.id;
CREATE TABLE public.stipt_health (
    app text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    failures integer NOT NULL,
    trials integer NOT NULL,
    cooling_since bigint NOT NULL,
    repeats integer NOT NULL,
    repeats_since bigint NOT NULL
);
CREATE TABLE public.stipt_jobs (
    app text NOT NULL,
    name text NOT NULL,
    source text NOT NULL
);
CREATE TABLE public.stipt_ledger (
    id text NOT NULL,
    retired text,
    predecessor text,
    successor text
);
CREATE TABLE public.stipt_measurements (
    number bigint NOT NULL,
    app text NOT NULL,
    kind text NOT NULL,
    watch text,
    at bigint NOT NULL,
    took bigint NOT NULL,
    finished boolean NOT NULL,
    size double precision
);
CREATE SEQUENCE public.stipt_measurements_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_measurements_number_seq OWNED BY public.stipt_measurements.number;
CREATE TABLE public.stipt_reports (
    number bigint NOT NULL,
    app text NOT NULL,
    id text NOT NULL,
    original text NOT NULL,
    inbox text NOT NULL,
    watch text NOT NULL,
    event text NOT NULL,
    text text NOT NULL,
    made_at bigint NOT NULL,
    read_at bigint,
    read_by bigint,
    alerted boolean NOT NULL
);
CREATE SEQUENCE public.stipt_reports_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_reports_number_seq OWNED BY public.stipt_reports.number;
CREATE TABLE public.stipt_revisions (
    id bigint NOT NULL,
    app text NOT NULL,
    job text NOT NULL,
    fingerprint text NOT NULL,
    policy text NOT NULL,
    evaluator integer NOT NULL,
    paused boolean NOT NULL,
    published_at bigint NOT NULL,
    starts_at bigint NOT NULL,
    ends_at bigint,
    cursor bigint NOT NULL,
    furthest_cursor bigint,
    runway_source text,
    runway_ends_at bigint,
    version bigint NOT NULL
);
CREATE SEQUENCE public.stipt_revisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_revisions_id_seq OWNED BY public.stipt_revisions.id;
CREATE TABLE public.stipt_runners (
    id text NOT NULL,
    app text NOT NULL,
    role text NOT NULL,
    host text NOT NULL,
    "user" text NOT NULL,
    pid integer NOT NULL,
    pid_space text NOT NULL,
    runs_commands boolean NOT NULL,
    script text NOT NULL,
    started_at bigint NOT NULL,
    seen_at bigint NOT NULL,
    alive_until bigint NOT NULL,
    fault text
);
CREATE TABLE public.stipt_snapshot_parts (
    digest text NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.stipt_watches (
    number bigint NOT NULL,
    app text NOT NULL,
    key text,
    runner text,
    stale boolean NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    requester text NOT NULL,
    reply_to text NOT NULL,
    probe text NOT NULL,
    place text,
    commands boolean NOT NULL,
    every bigint,
    look_timeout bigint NOT NULL,
    has_check boolean NOT NULL,
    budget integer NOT NULL,
    linger bigint NOT NULL,
    unread_after bigint NOT NULL,
    kind text,
    size double precision,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    deadline_basis text NOT NULL,
    deadline_reason text NOT NULL,
    state text NOT NULL,
    open boolean NOT NULL,
    ended_at bigint,
    late boolean NOT NULL,
    reason text,
    answer text,
    looks bigint NOT NULL,
    looked_at bigint,
    seen_at bigint,
    observation text,
    detail text,
    mark text,
    mark_since bigint,
    errors bigint NOT NULL,
    error text,
    resume_at bigint NOT NULL,
    budget_used integer NOT NULL,
    checked_at bigint,
    checked_mark text,
    progress double precision,
    first_progress double precision,
    first_progress_at bigint,
    told_degraded boolean NOT NULL,
    told_at_risk boolean NOT NULL
);
CREATE SEQUENCE public.stipt_watches_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stipt_watches_number_seq OWNED BY public.stipt_watches.number;
ALTER TABLE ONLY public.stipt_deliveries ALTER COLUMN id SET DEFAULT nextval('public.stipt_deliveries_id_seq'::regclass);
ALTER TABLE ONLY public.stipt_extensions ALTER COLUMN number SET DEFAULT nextval('public.stipt_extensions_number_seq'::regclass);
ALTER TABLE ONLY public.stipt_gaps ALTER COLUMN id SET DEFAULT nextval('public.stipt_gaps_id_seq'::regclass);
ALTER TABLE ONLY public.stipt_measurements ALTER COLUMN number SET DEFAULT nextval('public.stipt_measurements_number_seq'::regclass);
ALTER TABLE ONLY public.stipt_reports ALTER COLUMN number SET DEFAULT nextval('public.stipt_reports_number_seq'::regclass);
ALTER TABLE ONLY public.stipt_revisions ALTER COLUMN id SET DEFAULT nextval('public.stipt_revisions_id_seq'::regclass);
ALTER TABLE ONLY public.stipt_watches ALTER COLUMN number SET DEFAULT nextval('public.stipt_watches_number_seq'::regclass);
INSERT INTO public.stipt_alerts VALUES ('shop', 'failed f_105b8f422b93bc36942910ec 1', 'a_55e3fa60216916d60f74d976', 'failed', 'bad', 'Job bad: delivery f_105b8f422b93bc36942910ec to bad failed (ValueError: no funds).', 1798513005785, false);
INSERT INTO public.stipt_alerts VALUES ('shop', 'failed f_8e8aa59b906c2386b5db9c83 1', 'a_1f5e3a4cc691cce5a9c2362a', 'failed', 'bad', 'Job bad: delivery f_8e8aa59b906c2386b5db9c83 to bad failed (ValueError: no funds).', 1798513007361, false);
INSERT INTO public.stipt_apps VALUES ('shop', '[]', 2, NULL);
INSERT INTO public.stipt_deliveries VALUES (2, 'shop', 'f_5db0269f61906be7499e590a', 'plan', 'rested', 2, '1798513004000', NULL, 'rested', '{"type": "firing", "key": "f_5db0269f61906be7499e590a", "app": "shop", "job": "rested", "label": null, "scheduled_at": "2026-12-29T02:56:44+00:00", "recovered": false, "text": "rested at 2026-12-29T02:56:44+00:00", "data": null}', false, 1798513004000, 1798513004000, 1798513004000, 1798513004006, 1798513004007, 'delivered', false, 1798513004000, 1798599404000, NULL, 1798685804000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (1, 'shop', 'f_ca3f9485de723fd26b0859ff', 'plan', 'tick', 1, '1798513004000', NULL, 'tick', '{"type": "firing", "key": "f_ca3f9485de723fd26b0859ff", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:44+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:44+01:00", "data": {"note": "é"}}', false, 1798513004000, 1798513004000, 1798513004000, 1798513004006, 1798513004008, 'delivered', false, 1798513004000, 1798599404000, NULL, 1798685804000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (4, 'shop', 'f_2158e051c8359f2c43832138', 'plan', 'rested', 2, '1798513005000', NULL, 'rested', '{"type": "firing", "key": "f_2158e051c8359f2c43832138", "app": "shop", "job": "rested", "label": null, "scheduled_at": "2026-12-29T02:56:45+00:00", "recovered": false, "text": "rested at 2026-12-29T02:56:45+00:00", "data": null}', false, 1798513005000, 1798513005000, 1798513005000, 1798513005001, 1798513005001, 'delivered', false, 1798513005000, 1798599405000, NULL, 1798685805000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (3, 'shop', 'f_7d01bddbaae036f896feeff8', 'plan', 'tick', 1, '1798513005000', NULL, 'tick', '{"type": "firing", "key": "f_7d01bddbaae036f896feeff8", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:45+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:45+01:00", "data": {"note": "é"}}', false, 1798513005000, 1798513005000, 1798513005000, 1798513005001, 1798513005001, 'delivered', false, 1798513005000, 1798599405000, NULL, 1798685805000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (6, 'shop', 'f_1c81f7168d4f13c57d40320e', 'plan', 'tick', 1, '1798513006000', NULL, 'tick', '{"type": "firing", "key": "f_1c81f7168d4f13c57d40320e", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:46+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:46+01:00", "data": {"note": "é"}}', false, 1798513006000, 1798513006000, 1798513006000, 1798513006001, 1798513006001, 'delivered', false, 1798513006000, 1798599406000, NULL, 1798685806000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (5, 'shop', 'f_105b8f422b93bc36942910ec', 'manual', 'bad', 3, NULL, NULL, 'bad', '{"type": "firing", "key": "f_105b8f422b93bc36942910ec", "app": "shop", "job": "bad", "label": null, "scheduled_at": "2026-12-29T02:56:45.768+00:00", "recovered": false, "text": "bad at 2026-12-29T02:56:45.768+00:00", "data": null}', false, 1798513005768, 1798513005768, 1798513005768, 1798513006791, 1798513006792, 'delivered', false, 1798513006778, 1798599406778, NULL, 1798685806778, 'old-host:1443:2b9a80', 2, false, 2, 1, NULL, NULL, NULL, 1798513006778, NULL);
INSERT INTO public.stipt_deliveries VALUES (7, 'shop', 'f_6c775b3748e85a4db05ab7e0', 'plan', 'tick', 1, '1798513007000', NULL, 'tick', '{"type": "firing", "key": "f_6c775b3748e85a4db05ab7e0", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:47+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:47+01:00", "data": {"note": "é"}}', false, 1798513007000, 1798513007000, 1798513007000, 1798513007000, 1798513007001, 'delivered', false, 1798513007000, 1798599407000, NULL, 1798685807000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (8, 'shop', 'f_8e8aa59b906c2386b5db9c83', 'manual', 'bad', 3, NULL, NULL, 'bad', '{"type": "firing", "key": "f_8e8aa59b906c2386b5db9c83", "app": "shop", "job": "bad", "label": null, "scheduled_at": "2026-12-29T02:56:47.295+00:00", "recovered": false, "text": "bad at 2026-12-29T02:56:47.295+00:00", "data": null}', false, 1798513007295, 1798513007295, 1798513007295, 1798513007312, 1798513007317, 'failed', false, 1798513007295, 1798599407295, NULL, 1798685807295, 'old-host:1443:2b9a80', 1, false, 1, 1, 'ValueError: no funds', NULL, 'Traceback (most recent call last):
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
', NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (9, 'shop', 'f_fa0f0a550a9263e2378fdb31', 'manual', 'slow', 4, NULL, NULL, 'slow', '{"type": "firing", "key": "f_fa0f0a550a9263e2378fdb31", "app": "shop", "job": "slow", "label": null, "scheduled_at": "2026-12-29T02:56:47.391+00:00", "recovered": false, "text": "slow at 2026-12-29T02:56:47.391+00:00", "data": null}', false, 1798513007391, 1798513007391, 1798513007391, 1798513007397, NULL, 'sending', false, 1798513007391, 1798599407391, NULL, 1798685807391, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_deliveries VALUES (10, 'shop', 'f_a8751a3e3ccf5df4565818b9', 'plan', 'tick', 1, '1798513008000', NULL, 'tick', '{"type": "firing", "key": "f_a8751a3e3ccf5df4565818b9", "app": "shop", "job": "tick", "label": null, "scheduled_at": "2026-12-29T03:56:48+01:00", "recovered": false, "text": "tick at 2026-12-29T03:56:48+01:00", "data": {"note": "é"}}', false, 1798513008000, 1798513008000, 1798513008000, 1798513008000, 1798513008001, 'delivered', false, 1798513008000, 1798599408000, NULL, 1798685808000, 'old-host:1443:2b9a80', 1, false, 1, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.stipt_extensions VALUES (1, 'shop', 'w_876637beea4493b4', 1798513007373, 'stipt', 1798516607367, 1798520207373);
INSERT INTO public.stipt_format VALUES ('0001');
INSERT INTO public.stipt_gaps VALUES (1, 'shop', 'rested', 2, 1798513005001, 1798513005743, 'paused');
INSERT INTO public.stipt_health VALUES ('shop', 'destination', 'bad', 1, 0, 1798513007361, 0, 0);
INSERT INTO public.stipt_jobs VALUES ('shop', 'tick', 'code');
INSERT INTO public.stipt_jobs VALUES ('shop', 'rested', 'code');
INSERT INTO public.stipt_jobs VALUES ('shop', 'bad', 'code');
INSERT INTO public.stipt_jobs VALUES ('shop', 'slow', 'code');
INSERT INTO public.stipt_ledger VALUES ('f1978d131b1f477ebc2c0481b40388f4', NULL, NULL, NULL);
INSERT INTO public.stipt_reports VALUES (1, 'shop', 'r_6a6eded12d6988cf9592a3ce', 'r_6a6eded12d6988cf9592a3ce', 'agent', 'w_300c1853af65a7c5', 'completed', 'Watch w_300c1853af65a7c5 (done) completed: the answer came after 12ms. Answer: yes', 1798513007314, NULL, 1798513907314, false);
INSERT INTO public.stipt_reports VALUES (2, 'shop', 'r_d1b22f170ac5cb23b9cf40da', 'r_d1b22f170ac5cb23b9cf40da', 'agent', 'w_a0e1e578b24a052c', 'expired', 'Watch w_a0e1e578b24a052c (expired) expired: it did not happen: no signal came by 2026-12-29T02:56:47.461+00:00.', 1798513007463, NULL, 1798513907463, false);
INSERT INTO public.stipt_revisions VALUES (3, 'shop', 'bad', 'ee230659704bde6db40c709da38932f0abae9e0ff6fcb274255dcce1742cabaa', '{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["bad"]}', 1, false, 1798513003528, 1798513003528, NULL, 1798513003528, NULL, NULL, NULL, 1);
INSERT INTO public.stipt_revisions VALUES (4, 'shop', 'slow', 'ee230659704bde6db40c709da38932f0abae9e0ff6fcb274255dcce1742cabaa', '{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["slow"]}', 1, false, 1798513003528, 1798513003528, NULL, 1798513003528, NULL, NULL, NULL, 1);
INSERT INTO public.stipt_revisions VALUES (2, 'shop', 'rested', 'dc2c0718424cc0f56772114f5d00bfad682e30eca8f5857257d9b5601082bdc1', '{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["rested"]}', 1, false, 1798513003528, 1798513003528, 1798513005743, 1798513005743, NULL, NULL, NULL, 2);
INSERT INTO public.stipt_revisions VALUES (5, 'shop', 'rested', 'dc2c0718424cc0f56772114f5d00bfad682e30eca8f5857257d9b5601082bdc1', '{"catch_up":"latest","data":null,"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["rested"]}', 1, true, 1798513005743, 1798513005743, NULL, 1798513005743, NULL, NULL, NULL, 2);
INSERT INTO public.stipt_revisions VALUES (1, 'shop', 'tick', '1ed23deda38f441054b9f6bf3d27aaeecc64764f92ea25f29f06638e59105e0a', '{"catch_up":"all","data":{"note":"é"},"ends_at":null,"jitter":0,"label_from":null,"lookback":86400000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue","starts_at":null,"timeout":null,"title":null,"to":["tick"]}', 1, false, 1798513003528, 1798513003528, NULL, 1798513008001, NULL, NULL, NULL, 1);
INSERT INTO public.stipt_runners VALUES ('old-host:1443:2b9a80', 'shop', 'runner', 'old-host', 'stipt', 1443, '', false, '/srv/shop/shop.py', 1798513003545, 1798513008582, 1798513018582, NULL);
INSERT INTO public.stipt_snapshot_parts VALUES ('1ed23deda38f441054b9f6bf3d27aaeecc64764f92ea25f29f06638e59105e0a', '{"calendar":null,"language":"cron","tables":{},"text":"* * * * * *","tz":"Europe/Amsterdam","zones":{"Europe/Amsterdam":"7967398655918e97a45d401a145166b77fd6b95ae814a0110a76346f0ce7810f"}}');
INSERT INTO public.stipt_snapshot_parts VALUES ('7967398655918e97a45d401a145166b77fd6b95ae814a0110a76346f0ce7810f', 'VFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAVFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABmAAAABgAAABr/////Vrbf5v////9t6MgA/////5hESYD/////mwwlcP////+b1drw/////5zZrpD/////naS1kP////+euZCQ/////5+El5D/////n874MP////+gYKXw/////6F+u3D/////oi4S8P////+jekzw/////6Q1gfD/////pV4jcP////+mJTXw/////6cnm/D/////qCoB8P////+pB33w/////6nuNHD/////qudf8P////+r11Dw/////6zHQfD/////rcmn8P////+upyPw/////6+gT3D/////sIcF8P////+xiWvw/////7JwTKD/////s3KyoP////+0UC6g/////7VJWiD/////tjAQoP////+3Mnag/////7gP8qD/////uP/joP////+579Sg/////7rWiyD/////u9jxIP////+8yOIg/////7240yD/////vp+JoP////+/mLUg/////8CbGyD/////wXiXIP/////CaIgg/////8NYeSD/////xD8voP/////FOFsg/////8Y6wSD/////x1jWoP/////H2gmg/////8hKGSD/////zOdLEP/////NqReQ/////86iQxD/////z5I0EP/////Qbl6Q/////9FyFhD/////0k5AkP/////TkUAQ/////9RLI5AAAAAADaRjkAAAAAAOixoQAAAAAA+ERZAAAAAAEHQ2kAAAAAARZCeQAAAAABJUGJAAAAAAE01EEAAAAAAUM/qQAAAAABUj65AAAAAAFhPckAAAAAAXA82QAAAAABfzvpAAAAAAGOOvkAAAAAAZ06CQAAAAABrDkZAAAAAAG7y9EAAAAAAcrK4QAAAAAB2cnxAAAAAAHoyQEAAAAAAffIEQAAAAACBschAAAAAAIVxjEAAAAAAiTFQQAAAAACM8RRAAAAAAJCw2EAAAAAAlHCcQAAAAACYMGBAAAAAAJwVDkAAAAAAn9TSQAAAAACjlJZAAAAAAKdUWkAAAAAAqxQeQAAAAACu0+JAAAAAALKTpkAAAAAAtlNqQAAAAAC6Ey5AAAAAAL3S8kAAAAAAwZK2QAAAAADFd2RABAgMEAwQDBAMCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQIFAgUCBQQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQDBAMEAwQAAAQaAAAAAAQaAAQAAAAAAAgAAA4QAAwAABwgARAAAA4QARVMTVQAQk1UAFdFVABDRVQAQ0VTVABXRVNUAApDRVQtMUNFU1QsTTMuNS4wLE0xMC41LjAvMwo=');
INSERT INTO public.stipt_snapshot_parts VALUES ('d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824', 'VFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAAAAAAAVFppZjIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAQAAAAAAABVVEMAClVUQzAK');
INSERT INTO public.stipt_snapshot_parts VALUES ('dc2c0718424cc0f56772114f5d00bfad682e30eca8f5857257d9b5601082bdc1', '{"calendar":null,"language":"cron","tables":{},"text":"* * * * * *","tz":"UTC","zones":{"UTC":"d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824"}}');
INSERT INTO public.stipt_snapshot_parts VALUES ('ee230659704bde6db40c709da38932f0abae9e0ff6fcb274255dcce1742cabaa', '{"calendar":null,"language":"cron","tables":{},"text":"0 0 1 1 *","tz":"UTC","zones":{"UTC":"d3cc1f03fc23d2db20b8f818d6f4333541a79c91aefd1076e2f423e580809824"}}');
INSERT INTO public.stipt_watches VALUES (1, 'shop', NULL, NULL, false, 'w_300c1853af65a7c5', 'done', 'agent', '[]', '{"folder": null, "name": null, "params": {}, "settings": {}}', NULL, false, NULL, 900000, false, 8, 3600000, 900000, NULL, NULL, 1798513007302, 1798516607302, 'stated', 'stated as 1h', 'completed', false, 1798513007314, false, 'the answer came after 12ms', 'yes', 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO public.stipt_watches VALUES (3, 'shop', NULL, 'old-host:1443:2b9a80', false, 'w_876637beea4493b4', 'open', 'agent', '[]', '{"folder": null, "name": null, "params": {}, "settings": {}}', NULL, false, NULL, 900000, false, 8, 3600000, 900000, NULL, NULL, 1798513007367, 1798520207373, 'stated', 'stated as 2h', 'waiting', true, NULL, false, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, false, false);
INSERT INTO public.stipt_watches VALUES (2, 'shop', NULL, 'old-host:1443:2b9a80', false, 'w_a0e1e578b24a052c', 'expired', 'agent', '[]', '{"folder": null, "name": null, "params": {}, "settings": {}}', NULL, false, NULL, 900000, false, 8, 100, 900000, NULL, NULL, 1798513007361, 1798513007461, 'stated', 'stated as 100ms', 'expired', false, 1798513007463, false, 'it did not happen: no signal came by 2026-12-29T02:56:47.461+00:00', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, false, false);
SELECT pg_catalog.setval('public.stipt_deliveries_id_seq', 10, true);
SELECT pg_catalog.setval('public.stipt_extensions_number_seq', 1, true);
SELECT pg_catalog.setval('public.stipt_gaps_id_seq', 1, true);
SELECT pg_catalog.setval('public.stipt_measurements_number_seq', 1, false);
SELECT pg_catalog.setval('public.stipt_reports_number_seq', 2, true);
SELECT pg_catalog.setval('public.stipt_revisions_id_seq', 5, true);
SELECT pg_catalog.setval('public.stipt_watches_number_seq', 3, true);
ALTER TABLE ONLY public.stipt_alerts
    ADD CONSTRAINT stipt_alerts_key_key UNIQUE (key);
ALTER TABLE ONLY public.stipt_alerts
    ADD CONSTRAINT stipt_alerts_pkey PRIMARY KEY (app, cause);
ALTER TABLE ONLY public.stipt_apps
    ADD CONSTRAINT stipt_apps_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.stipt_bells
    ADD CONSTRAINT stipt_bells_pkey PRIMARY KEY (app, topic);
ALTER TABLE ONLY public.stipt_deliveries
    ADD CONSTRAINT stipt_deliveries_key_key UNIQUE (key);
ALTER TABLE ONLY public.stipt_deliveries
    ADD CONSTRAINT stipt_deliveries_once UNIQUE (app, job, slot, destination);
ALTER TABLE ONLY public.stipt_deliveries
    ADD CONSTRAINT stipt_deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stipt_extensions
    ADD CONSTRAINT stipt_extensions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.stipt_format
    ADD CONSTRAINT stipt_format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.stipt_gaps
    ADD CONSTRAINT stipt_gaps_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stipt_health
    ADD CONSTRAINT stipt_health_pkey PRIMARY KEY (app, kind, name);
ALTER TABLE ONLY public.stipt_jobs
    ADD CONSTRAINT stipt_jobs_pkey PRIMARY KEY (app, name);
ALTER TABLE ONLY public.stipt_ledger
    ADD CONSTRAINT stipt_ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stipt_measurements
    ADD CONSTRAINT stipt_measurements_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.stipt_measurements
    ADD CONSTRAINT stipt_measurements_watch_key UNIQUE (watch);
ALTER TABLE ONLY public.stipt_reports
    ADD CONSTRAINT stipt_reports_id_key UNIQUE (id);
ALTER TABLE ONLY public.stipt_reports
    ADD CONSTRAINT stipt_reports_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.stipt_revisions
    ADD CONSTRAINT stipt_revisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stipt_runners
    ADD CONSTRAINT stipt_runners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stipt_snapshot_parts
    ADD CONSTRAINT stipt_snapshot_parts_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.stipt_watches
    ADD CONSTRAINT stipt_watches_id_key UNIQUE (id);
ALTER TABLE ONLY public.stipt_watches
    ADD CONSTRAINT stipt_watches_key UNIQUE (app, requester, key);
ALTER TABLE ONLY public.stipt_watches
    ADD CONSTRAINT stipt_watches_pkey PRIMARY KEY (number);
CREATE INDEX stipt_alerts_standing ON public.stipt_alerts USING btree (app) WHERE (standing IS TRUE);
CREATE INDEX stipt_deliveries_active ON public.stipt_deliveries USING btree (app, job, destination) WHERE ((state = ANY (ARRAY['pending'::text, 'sending'::text])) AND (queued IS FALSE));
CREATE INDEX stipt_deliveries_expiring ON public.stipt_deliveries USING btree (app, expires_at) WHERE (state = 'pending'::text);
CREATE INDEX stipt_deliveries_job ON public.stipt_deliveries USING btree (app, job, scheduled_at);
CREATE INDEX stipt_deliveries_queued ON public.stipt_deliveries USING btree (app, job, destination, scheduled_at) WHERE (queued IS TRUE);
CREATE INDEX stipt_deliveries_ready ON public.stipt_deliveries USING btree (app, due_at, destination) WHERE ((state = 'pending'::text) AND (queued IS FALSE));
CREATE INDEX stipt_deliveries_troubled ON public.stipt_deliveries USING btree (app, job) WHERE ((state = ANY (ARRAY['failed'::text, 'expired'::text, 'unknown'::text])) AND (dismissed_at IS NULL));
CREATE INDEX stipt_extensions_watch ON public.stipt_extensions USING btree (watch);
CREATE INDEX stipt_gaps_job ON public.stipt_gaps USING btree (app, job, ends_at);
CREATE INDEX stipt_measurements_kind ON public.stipt_measurements USING btree (app, kind, number);
CREATE INDEX stipt_reports_awaiting ON public.stipt_reports USING btree (app, alerted, read_by) WHERE (read_by IS NOT NULL);
CREATE INDEX stipt_reports_unread ON public.stipt_reports USING btree (app, inbox, number) WHERE (read_at IS NULL);
CREATE INDEX stipt_reports_watch ON public.stipt_reports USING btree (watch);
CREATE INDEX stipt_revisions_current ON public.stipt_revisions USING btree (app, job) WHERE (ends_at IS NULL);
CREATE INDEX stipt_revisions_job ON public.stipt_revisions USING btree (app, job, id);
CREATE INDEX stipt_revisions_version ON public.stipt_revisions USING btree (app, version);
CREATE INDEX stipt_watches_expiring ON public.stipt_watches USING btree (app, expires_at) WHERE (ended_at IS NULL);
CREATE INDEX stipt_watches_held ON public.stipt_watches USING btree (app, runner, place, commands) WHERE (open IS TRUE);
CREATE INDEX stipt_watches_requester ON public.stipt_watches USING btree (app, requester, number);
CREATE INDEX stipt_watches_stale ON public.stipt_watches USING btree (app, runner) WHERE (stale IS TRUE);
CREATE INDEX stipt_watches_waiting ON public.stipt_watches USING btree (app, requester) WHERE (ended_at IS NULL);
