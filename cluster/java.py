"""Finds a Java that Spark can run on."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from smallprint.conf.errors import EngineError

OLDEST = 17
_CURE = (
    f"Install Java {OLDEST} or 21 (apt install openjdk-17-jre-headless, brew install openjdk@17 or "
    "conda install -c conda-forge openjdk=17), or set JAVA_HOME to one. `smallprint check` needs no Java."
)


@dataclass(frozen=True)
class Java:
    home: Path
    version: int


def find_java() -> Java:
    """Return the Java of JAVA_HOME, else that of `make install`, else that on PATH. Raise if Spark cannot use it."""
    installed = Path(sys.prefix, "java", "bin", "java")
    if home := os.environ.get("JAVA_HOME"):
        program = str(Path(home, "bin", "java"))
    elif not (program := str(installed) if installed.exists() else shutil.which("java") or ""):
        raise EngineError(f"Spark needs Java, and there is none on PATH. {_CURE}")
    try:
        command = [program, "-XshowSettings:properties", "-version"]
        output = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    except (OSError, subprocess.TimeoutExpired):
        output = ""
    version = re.search(r"java\.specification\.version = (?:1\.)?(\d+)", output)
    home_line = re.search(r"java\.home = (.+)", output)
    if not version or not home_line:
        raise EngineError(f"Spark needs Java, and {program} does not run{' (see JAVA_HOME)' if home else ''}. {_CURE}")
    if int(version[1]) < OLDEST:
        raise EngineError(f"Spark needs Java {OLDEST} or later, and {program} is Java {version[1]}. {_CURE}")
    return Java(Path(home_line[1].strip()), int(version[1]))
