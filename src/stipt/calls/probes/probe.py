"""A probe as the ledger stores it, and as a runner makes it ready to look."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from stipt.config.probes import LookSettings, ProbeSettings
from stipt.errors import NotFound, nearest
from stipt.rules.watches import parameters
from stipt.rules.watches.conditions import Conditions
from stipt.timeline.durations import Duration

Command = str | list[str]

_PACE = ("every", "look_timeout", "budget", "stable_for", "progress")


class StoredProbe(NamedTuple):
    """A named probe is stored by its name alone: what it runs always comes from a runner's own config."""

    settings: dict[str, Any]
    """What the request itself said, in the keys of `LookSettings`."""
    folder: str | None
    name: str | None
    params: dict[str, str]

    def encode(self) -> str:
        return json.dumps(self._asdict(), sort_keys=True)

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls(**json.loads(text))

    @property
    def meaning(self) -> str:
        """Equal for two probes that wait for the same thing, however often and patiently they look."""
        what = {key: value for key, value in self.settings.items() if key not in _PACE}
        folder = self.folder if what.keys() & {"run", "check"} and not self.name else None
        return self._replace(settings=what, folder=folder).encode()


@dataclass(frozen=True, slots=True)
class Probe:
    """Parameters are filled in, and `${NAME}` is not yet."""

    folder: Path
    conditions: Conditions
    file: str | None
    run: Command | None
    http: str | None
    python: str | None
    check: Command | None
    headers: Mapping[str, str]
    stable_for: Duration | None
    env: Mapping[str, str]
    name: str | None

    @property
    def from_config(self) -> bool:
        return self.name is not None


def named(name: str, probes: Mapping[str, ProbeSettings]) -> ProbeSettings:
    if name not in probes:
        hint = nearest(name, probes) or f"the config has {', '.join(probes) or 'no [probes.NAME]'}"
        raise NotFound(f"there is no probe `{name}`", hint)
    return probes[name]


def settings_of(stored: StoredProbe, probes: Mapping[str, ProbeSettings]) -> dict[str, Any]:
    """The request's own settings, over those of the probe that it names."""
    if stored.name is None:
        return stored.settings
    probe = named(stored.name, probes)
    parameters.check_values(stored.name, probe.parameters, stored.params)
    settings = {key: getattr(probe, key) for key in LookSettings.model_fields}

    def fill(template: str) -> str:
        return parameters.fill(template, stored.params.__getitem__)

    for key in ("file", "http"):
        settings[key] = settings[key] and fill(settings[key])
    for key in ("run", "check"):
        if command := settings[key]:
            shell = isinstance(command, str)
            settings[key] = parameters.with_variables(command) if shell else [*map(fill, command)]
    settings["headers"] = {name: fill(value) for name, value in probe.headers.items()}
    return settings | stored.settings


def prepare(stored: StoredProbe, probes: Mapping[str, ProbeSettings], config_folder: Path) -> Probe:
    get = settings_of(stored, probes).get
    return Probe(
        Path(stored.folder) if stored.folder and not stored.name else config_folder,
        Conditions(*map(get, Conditions._fields)),
        get("file"),
        get("run"),
        get("http"),
        get("python"),
        get("check"),
        get("headers", {}),
        get("stable_for"),
        {parameters.variable(name): value for name, value in stored.params.items()},
        stored.name,
    )
