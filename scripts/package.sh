#!/usr/bin/env bash
# Bundles the release build for this system: a .deb, a .dmg or a per-user Windows installer.
set -euo pipefail
cd "$(dirname "$0")/.."

case "$(uname -s)" in
  Linux) bundle=deb suffix= ;;
  Darwin) bundle=dmg suffix= ;;
  *) bundle=nsis suffix=.exe ;;
esac

# Tauri wants the programs that go beside the window's under names that end in the target.
target=$(rustc --print host-tuple)
mkdir -p src-tauri/gen/programs
for program in retinue retinue-documents retinue-local retinue-tables; do
  cp "${CARGO_TARGET_DIR:-target}/release/$program$suffix" "src-tauri/gen/programs/$program-$target$suffix"
done
npx tauri bundle --bundles "$bundle" --config src-tauri/package.conf.json
