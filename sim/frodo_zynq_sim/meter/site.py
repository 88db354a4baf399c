"""A folder with certificates, queues and a store, and the commands that work on it."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from frodo_zynq.errors import ToolError
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools

LOOPBACK = "127.0.0.1"
DEADLINE_S = 300
MAKE_CERTIFICATES = ROOT / "host/examples/meter/make-certificates"
OPENSSL_CONF = ROOT / "host/provider/openssl.cnf"
METER_CONF = ROOT / "host/examples/meter/meter.cnf"


def openssl_conf(shipped: Path, **settings: str | Path) -> str:
    """A shipped configuration, with more settings for the provider."""
    lines = [shipped.read_text(), "[frodozynq_provider]"]
    for key, value in settings.items():
        escaped = re.sub(r"""[\\$#"'` ]""", r"\\\g<0>", str(value))
        lines.append(f"{key} = {escaped}")
    return "\n".join([*lines, ""])


def read_profile(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


@dataclass
class Background:
    process: subprocess.Popen[bytes]
    log: Path

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_for(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + DEADLINE_S
        while True:
            over = self.process.poll() is not None or time.monotonic() > deadline
            if found := re.search(pattern, self.output()):
                return found
            if over:
                raise ToolError(f"no {pattern!r} from {self.process.args!r}:\n{self.output()}")
            time.sleep(0.02)

    @property
    def port(self) -> int:
        return int(self.wait_for(rf"{LOOPBACK}:(\d+)\n")[1])

    def wait(self) -> int:
        return self.process.wait(DEADLINE_S)


@dataclass
class Site:
    folder: Path
    build: Path
    base_environment: Mapping[str, str] = field(default_factory=dict)

    def certify(self, role: str, *names: str) -> None:
        tools.program("openssl")
        tools.run([MAKE_CERTIFICATES, self.folder, role, *names])

    def credentials(self, name: str) -> list[str | Path]:
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        return ["--ca", self.folder / "ca.pem", "--cert", certificate, "--key", key]

    def environment(
        self, shipped: Path = OPENSSL_CONF, /, **settings: str | Path
    ) -> dict[str, str]:
        """What makes any OpenSSL program load the provider with these settings."""
        with tempfile.NamedTemporaryFile("w", dir=self.folder, suffix=".cnf", delete=False) as file:
            file.write(openssl_conf(shipped, **{"backend": "cpu", **settings}))
        modules = str(self.build / "lib")
        return {**self.base_environment, "OPENSSL_CONF": file.name, "OPENSSL_MODULES": modules}

    def meter(self, name: str, *arguments: str) -> list[str | Path]:
        queue = self.folder / f"{name}.queue"
        return [self.build / "bin/frodo-meter", *arguments, "--queue", queue]

    def record(self, name: str, *watt_hours: int) -> list[str | Path]:
        return self.meter(name, "record", *map(str, watt_hours))

    def send(self, name: str, port: int) -> list[str | Path]:
        options = ["--port", str(port), "--timeout", str(DEADLINE_S)]
        return [*self.meter(name, "send", *options), *self.credentials(name)]

    def serve(self, port: int = 0) -> list[str | Path]:
        options = ["--port", str(port), "--timeout", str(DEADLINE_S)]
        program = self.build / "bin/frodo-meter-server"
        return [program, "--store", self.store, *options, *self.credentials("server")]

    @property
    def store(self) -> Path:
        return self.folder / "readings.db"

    def readings(self) -> list[tuple[str, int]]:
        """Each stored reading's meter and watt-hours, in order of arrival."""
        with closing(sqlite3.connect(self.store, timeout=DEADLINE_S)) as store:
            return store.execute("SELECT meter, watt_hours FROM readings ORDER BY rowid").fetchall()

    @contextmanager
    def start(
        self, command: tools.Command, environment: Mapping[str, str] | None = None
    ) -> Iterator[Background]:
        """Runs a command, and any children that it forks, until the block ends."""
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".log", delete=False) as log:
            process = subprocess.Popen(
                command,
                env={**os.environ, **(self.environment() if environment is None else environment)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield Background(process, Path(log.name))
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
