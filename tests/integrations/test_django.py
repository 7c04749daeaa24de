"""The Django app, in a project that `django-admin` makes."""

import json
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

MODELS = """
from django.db import models

class Note(models.Model):
    text = models.TextField()
"""
JOBS = """
from django.db.backends.signals import connection_created
from shop.models import Note
from stipt import Schedule
from stipt.integrations.django import app

workdays = Schedule.kairos("bizDay |> at(T09:00)", tz="Europe/London", calendar="holidays:GB-ENG")
opened = []
connection_created.connect(lambda connection, **_: opened.append(connection), weak=False)

@app.destination("copy")
def copy(message):
    Note.objects.create(text="copy")

@app.job(workdays, to=["copy"])
def plain(firing):
    Note.objects.create(text="plain")

@app.job(workdays)
async def awaited(firing):
    await Note.objects.acreate(text="awaited")

@app.job(workdays)
def failing(firing):
    Note.objects.create(text="failing")
    raise ValueError("no stock")
"""


def manage(project, *words, cwd=None, code=0):
    command = [sys.executable, project / "manage.py", *words]
    done = subprocess.run(command, cwd=cwd or project, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def shell(project, program):
    return manage(project, "shell", "-v0", "-c", program).stdout.splitlines()


def add_settings(project, text):
    with (project / "mysite" / "settings.py").open("a") as settings:
        settings.write(f"{text}\n")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    subprocess.run([sys.executable, "-m", "django", "startproject", "mysite", folder], check=True)
    manage(folder, "startapp", "shop")
    (folder / "shop" / "models.py").write_text(MODELS)
    shutil.rmtree(folder / "shop" / "migrations")
    add_settings(folder, 'INSTALLED_APPS += ["shop", "stipt.integrations.django"]')
    add_settings(folder, 'DATABASES["default"]["CONN_MAX_AGE"] = None')
    (folder / "shop" / "jobs.py").write_text(JOBS)
    manage(folder, "migrate", "--run-syncdb")
    assert not (folder / "stipt.db").exists(), "Django's own commands leave the ledger alone"
    return folder


@pytest.fixture
def project(template, tmp_path):
    return shutil.copytree(template, tmp_path / "project")


def job_names(project, cwd=None):
    listed = json.loads(manage(project, "stipt", "jobs", "--json", cwd=cwd).stdout)
    return {job["name"] for job in listed["jobs"]}


def test_the_commands_share_the_projects_ledger_from_any_folder(project, tmp_path):
    manage(project, "stipt", "run", "--once", cwd=tmp_path)
    assert job_names(project, cwd=tmp_path) == {"plain", "awaited", "failing"}
    manage(project, "stipt", "trigger", "plain", cwd=tmp_path)
    assert "plain" in manage(project, "stipt", "run", "--once").stderr
    notes = "from shop.models import Note; print(*sorted(each.text for each in Note.objects.all()))"
    assert shell(project, notes) == ["copy plain"]
    assert list(tmp_path.rglob("stipt.db")) == [project / "stipt.db"]


def test_no_call_leaves_a_connection_open_even_if_it_fails(project):
    program = """
from django.core.management import call_command
from shop.jobs import app, opened
call_command("stipt", "run", "--once")
for job in ("plain", "awaited", "failing"):
    app.trigger(job)
call_command("stipt", "run", "--once")
print([each.connection for each in opened])
"""
    assert shell(project, program) == ["[None, None, None, None]"]


def test_a_call_starts_without_the_connection_that_its_thread_had_but_a_direct_call_keeps_it(project):
    program = """
from django.db import connection
from shop.jobs import plain
from stipt.integrations.django.connections import closing_connections
plain(None)
print(connection.connection is None)
closing_connections(lambda _, connection=connection: print(connection.connection is None))(None)
"""
    assert shell(project, program) == ["False", "True"]


def test_an_async_call_that_ends_does_not_close_the_connection_of_another(project):
    (project / "overlap.py").write_text("""
import asyncio
import contextvars
from shop.jobs import Note, opened
from stipt.integrations.django.connections import closing_connections

async def short(_):
    await Note.objects.acount()

async def long(_):
    await Note.objects.acount()
    await asyncio.create_task(closing_connections(short)(None), context=contextvars.Context())
    print(opened[0].connection is None)

asyncio.run(closing_connections(long)(None))
""")
    assert shell(project, "import overlap") == ["False"]


@pytest.mark.parametrize("path", ["stipt.toml", "deploy/jobs.toml"])
def test_a_config_gives_the_name_the_ledger_and_more_jobs(project, tmp_path, path):
    config = project / path
    config.parent.mkdir(exist_ok=True)
    config.write_text(
        'app = "shop"\ndatabase = "ledger.db"\n[jobs.tidy]\ncron = "0 3 * * *"\ntz = "UTC"\nrun = "true"\n'
    )
    if path != "stipt.toml":
        add_settings(project, f"STIPT_CONFIG = {path!r}")
    manage(project, "stipt", "run", "--once", cwd=tmp_path)
    assert job_names(project, cwd=tmp_path) == {"plain", "awaited", "failing", "tidy"}
    assert config.with_name("ledger.db").exists() and not (project / "stipt.db").exists()


@pytest.mark.parametrize("variable", ["STIPT_DATABASE", "STIPT_CONFIG"])
def test_the_environment_moves_the_runner_and_the_other_commands_alike(
    project, tmp_path, monkeypatch, variable
):
    (tmp_path / "other.toml").write_text("")
    monkeypatch.setenv(variable, str(tmp_path / ("other.toml" if variable == "STIPT_CONFIG" else "stipt.db")))
    manage(project, "stipt", "run", "--once")
    assert "plain" in job_names(project)
    assert list(tmp_path.rglob("stipt.db")) == [tmp_path / "stipt.db"]


def test_a_strangers_config_in_the_current_folder_is_refused(project, tmp_path):
    (tmp_path / "stipt.toml").write_text('app = "other"')
    assert "not the project's" in manage(project, "stipt", "jobs", cwd=tmp_path, code=1).stderr


def test_an_error_is_one_message_and_an_exit_code_is_passed_on(project):
    said = manage(project, "stipt", "trigger", "nothing", code=1).stderr
    assert "nothing" in said and "Traceback" not in said
    assert "--nonsense" in manage(project, "stipt", "jobs", "--nonsense", code=2).stderr


def test_call_command_captures_the_list_of_commands_and_returns(project):
    program = """
from io import StringIO
from django.core.management import call_command
call_command("stipt", stdout=(out := StringIO()))
print("backfill" in out.getvalue())
"""
    assert shell(project, program) == ["True"]


def test_a_project_with_no_base_dir_is_told_what_to_set(project):
    add_settings(project, "del BASE_DIR")
    assert "BASE_DIR, or STIPT_CONFIG" in manage(project, "stipt", "jobs", code=1).stderr


def test_a_hint_names_the_command_that_reaches_the_project(project):
    manage(project, "stipt", "run", "--once")
    manage(project, "stipt", "trigger", "failing")
    manage(project, "stipt", "run", "--once")
    assert "See `python manage.py stipt logs f_" in manage(project, "stipt", "status", code=1).stdout
