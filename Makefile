.PHONY: run test test-full package lint bindings setup ui

run: ui
	cargo build --release --workspace --bins
	$${CARGO_TARGET_DIR:-target}/release/retinue-desktop

test: lint
	cargo test --workspace
	npm test

test-full: test
	scripts/setup.sh full
	cargo test --workspace -- --ignored
	SEED=random ROUNDS=1000 cargo test --workspace --test tools undo::
	tests/window/run tests/window/built-in.slow.mjs
	SEED=random MESSAGES=1000 node --test --test-reporter=spec tests/channels/faults.test.mjs tests/channels/full/*.test.mjs

package: ui
	cargo build --release --workspace --bins
	scripts/package.sh

lint: ui
	cargo fmt --all --check
	npm run lint
	npm run check
	cargo clippy --workspace --all-targets -- -D warnings

ui: setup
	npm run build

setup:
	scripts/setup.sh $(if $(filter test% lint,$(MAKECMDGOALS)),test,run)

bindings:
	UPDATE_BINDINGS=1 cargo test --workspace --test protocol
