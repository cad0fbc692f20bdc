#!/usr/bin/env bash
# Installs a Java runtime if smallprint finds none that Spark can use. Usage: ensure-java.sh VENV
set -euo pipefail
venv=$(cd "$1" && pwd)
has_java() { "$venv/bin/python" -c 'from smallprint.cluster.java import find_java; find_java()' 2> /dev/null; }
has() { command -v "$1" > /dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

has_java && exit 0
if [ -n "${JAVA_HOME:-}" ]; then
  echo "JAVA_HOME ($JAVA_HOME) holds no Java 17 or later. Correct or unset it, and run make again." >&2
  exit 1
fi
echo "Spark needs Java 17; installing it." >&2
# conda comes first: it needs no root, and leaves nothing outside the environment.
if conda=$(command -v micromamba || command -v mamba || command -v conda); then
  "$conda" create --yes --quiet --prefix "$venv/java" --override-channels --channel conda-forge 'openjdk=17'
elif has apt-get; then
  as_root apt-get update -qq
  as_root apt-get install -y -qq openjdk-17-jre-headless || as_root apt-get install -y -qq default-jre-headless
elif has dnf; then
  as_root dnf install -y java-21-openjdk-headless
elif has brew; then
  brew install openjdk@17
  ln -sfn "$(brew --prefix openjdk@17)" "$venv/java"
fi
has_java || { echo "Could not install Java. Install Java 17 or 21, and run make again." >&2; exit 1; }
