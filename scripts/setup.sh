#!/usr/bin/env bash
# Installs whatever is missing for `make run` (run), `make test` (test) or `make test-full` (full).
set -euo pipefail
cd "$(dirname "$0")/.."
level=${1:-run}

packages=(
  build-essential pkg-config cmake clang libclang-dev git curl file
  libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev
  bubblewrap espeak-ng fonts-noto-cjk fonts-noto-color-emoji fonts-dejavu-core
  fonts-liberation fonts-crosextra-carlito fonts-crosextra-caladea
)
if [ "$level" != run ]; then
  packages+=(webkit2gtk-driver xvfb xauth dbus dbus-x11 gnome-keyring libglib2.0-bin)
fi
if [ "$level" = full ]; then
  packages+=(python3-venv libreoffice-impress libreoffice-writer libreoffice-calc poppler-utils postgresql time)
fi

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
has() { command -v "$1" >/dev/null; }

if has apt-get; then
  missing=()
  for package in "${packages[@]}"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  if [ ${#missing[@]} -gt 0 ]; then
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
  fi
elif has brew; then
  has cmake || brew install cmake
  has npm || brew install node
else
  echo "No apt-get or brew here. Install your system's equivalents of: ${packages[*]}" >&2
fi

has cargo || { echo "Rust 1.100 or later is needed. Install it with rustup, then run this again." >&2; exit 1; }
has node && [ "$(node -p 'parseInt(process.versions.node)')" -ge 26 ] ||
  { echo "Node.js 26 or later is needed, with npm. Install it, then run this again." >&2; exit 1; }
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci

# Independent readers of the formats that Retinue writes.
if [ "$level" = full ]; then
  [ -d .venv ] || python3 -m venv .venv
  .venv/bin/pip install --quiet --requirement tests/requirements.txt
fi

# The official MCP servers and conformance suite.
if [ "$level" = full ]; then
  [ tests/mcp/node_modules/.package-lock.json -nt tests/mcp/package-lock.json ] || npm ci --prefix tests/mcp
fi

# GitHub's OpenAPI description and Feishu's official SDK.
if [ "$level" = full ]; then
  [ tests/channels/node_modules/.package-lock.json -nt tests/channels/package-lock.json ] ||
    npm ci --ignore-scripts --prefix tests/channels
fi
