"""Installs veilsim, and whichever peers will install here."""

import subprocess
import sys
import tomllib
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "install", "--quiet"]

subprocess.run([*PIP, "--editable", "."], check=True)
project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for peer in project["optional-dependencies"]["bench"]:
    subprocess.run([*PIP, peer], check=False)
