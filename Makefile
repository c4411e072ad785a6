# Every target sets up what it needs under .venv/. docs/contributing/working.md has the plain commands.

PYTHON ?= $(shell sh tools/find_python.sh 3.11)
PYTHON_5_2 ?= $(shell sh tools/find_python.sh 3.13)
BLENDER ?= blender
UI_TESTS ?= first_minute walk_figure press_bake slow_motion hear_impacts play_tune direct_shot drag_pins emit_sparks fill_jar tip_see_saw interrupt_bake
SHOTS ?= bullet marble_machine pool pinball camera_walk grinder note rally loop pour free_kick tune figure_walk chain_reaction
JOBS ?= auto
PYTEST = -m pytest -n $(JOBS) --maxprocesses 8 --dist worksteal
PIP_INSTALL = -m pip install --quiet --disable-pip-version-check

.PHONY: demo shots pictures test test-fast test-4.2 test-4.5 test-5.2 test-all test-app test-command test-ui zip wheels settings-page measurements-page lint bench soak clean

demo: .venv/4.5/ready
	@.venv/4.5/bin/python examples/demo.py build/demo
	@.venv/4.5/bin/python examples/marble_run.py build/demo

shots: .venv/4.5/ready
	for shot in $(SHOTS); do .venv/4.5/bin/python examples/$$shot.py build/shots $(ARGS) || exit 1; done

pictures: shots
	.venv/4.5/bin/python $(PIP_INSTALL) -r tools/requirements/pictures.txt
	.venv/4.5/bin/python tools/make_pictures.py

test: test-4.5

test-all: test-4.2 test-4.5 test-5.2

test-fast: .venv/4.5/ready
	.venv/4.5/bin/python $(PYTEST) --fast $(ARGS)

test-4.5: .venv/4.5/ready
	.venv/4.5/bin/python $(PYTEST) $(ARGS)

test-4.2 test-5.2: test-%: .venv/%/ready
	.venv/$*/bin/python $(PYTEST) --other-version $(ARGS)

test-app: .venv/app/ready wheels
	$(BLENDER) --background --factory-startup --python-exit-code 1 --python tools/pytest_in_blender.py -- $(ARGS)

test-command: .venv/4.5/ready
	CAROM_BLENDER=$(BLENDER) .venv/4.5/bin/python -m pytest tests/project/test_command_in_blender.py $(ARGS)

test-ui: zip
	for script in $(UI_TESTS); do \
		BLENDER_USER_RESOURCES=$$(mktemp -d) $(BLENDER) --enable-event-simulate -p 0 0 1600 1000 \
			--python-exit-code 1 --python tests/interface/$$script.py || exit 1; \
	done

zip: .venv/zip/ready
	.venv/zip/bin/python tools/build_zip.py dist

wheels: .venv/zip/ready
	.venv/zip/bin/python tools/fetch_wheels.py

settings-page: .venv/4.5/ready
	.venv/4.5/bin/python tools/settings_page.py

measurements-page: .venv/4.5/ready
	.venv/4.5/bin/python tools/measurements_page.py

# mypy wants the root folder to have the package's name.
lint: .venv/lint/ready
	.venv/lint/bin/ruff check .
	.venv/lint/bin/ruff format --check .
	mkdir -p .venv/lint/source && ln -sfn ../../.. .venv/lint/source/carom
	cd .venv/lint/source && ../bin/mypy --config-file carom/pyproject.toml --package carom

bench: .venv/4.5/ready
	.venv/4.5/bin/python benchmarks/race.py
	.venv/4.5/bin/python benchmarks/scaling.py
	.venv/4.5/bin/python benchmarks/dense_scan.py
	.venv/4.5/bin/python benchmarks/emission.py
	.venv/4.5/bin/python benchmarks/crowds.py
	.venv/4.5/bin/python benchmarks/heaps.py
	.venv/4.5/bin/python benchmarks/solids.py
	.venv/4.5/bin/python benchmarks/moving.py
	.venv/4.5/bin/python benchmarks/aim.py
	.venv/4.5/bin/python benchmarks/kicks.py
	.venv/4.5/bin/python benchmarks/sides.py
	.venv/4.5/bin/python benchmarks/tracks.py
	.venv/4.5/bin/python benchmarks/routes.py
	.venv/4.5/bin/python benchmarks/ball_per_note.py
	.venv/4.5/bin/python benchmarks/preview.py

soak: .venv/4.5/ready
	.venv/4.5/bin/python tests/soak/run.py $(ARGS)

clean:
	rm -rf .venv build dist wheels *.egg-info

.venv/%/ready: tools/requirements/%.txt tools/requirements/test.txt
	$(or $(if $(filter 5.2,$*),$(PYTHON_5_2),$(PYTHON)),$(error No suitable Python was found)) -m venv .venv/$*
	.venv/$*/bin/python $(PIP_INSTALL) -r $<
	touch $@

# A system's Python may have no pip, but a venv always has.
.venv/zip/ready:
	$(or $(PYTHON),python3) -m venv .venv/zip
	touch $@

.venv/app/ready: tools/requirements/test.txt
	$(PYTHON) -m venv .venv/app
	.venv/app/bin/python $(PIP_INSTALL) --upgrade --target .venv/app/packages -r $<
	touch $@
