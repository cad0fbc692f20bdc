PYTHON ?= python3
BIN := .venv/bin
SOURCE := app cluster conf jobs labels lake models udfs
# A strict editable install links each file, which lets mypy follow setup.cfg's mapping of folders.
# Setuptools announces such an install as a warning.
INSTALL := PYTHONWARNINGS='ignore:Editable installation' $(BIN)/pip install --quiet --config-settings editable_mode=strict --editable

.PHONY: install dev demo test test-cluster lint bench bench-clean bench-gpu bench-html bench-scale FORCE
.PHONY: accuracy model-common model-stances model-fast model-default

install: .venv/installed
dev: .venv/dev-installed

demo: install
	$(BIN)/smallprint scan examples --out out/demo

test: dev
	scripts/offline.sh $(BIN)/pytest -m "not cluster"

test-cluster: dev
	scripts/offline.sh $(BIN)/pytest -m cluster --numprocesses 2 --dist loadfile

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p smallprint
	$(BIN)/lint-imports --no-cache
	npx --yes @biomejs/biome@2.6.11 check --error-on-warnings

# docs/performance.md says what the benchmarks measure, and what DATA holds.
DATA ?= out/data
# A folder of NAME.tar.xz files, which are unpacked in place of fetching those sets.
ARCHIVES ?= ../shared/data

EVERY ?= 1

bench: dev | $(DATA)/c3pa
	$(BIN)/python benchmarks/speed.py $(DATA) out/bench $(PAGES)
	$(BIN)/python benchmarks/release.py $(DATA) out/bench $(PAGES)

bench-gpu: dev | $(DATA)/c3pa
	$(BIN)/python benchmarks/gpu.py $(DATA) out/bench $(PAGES)

bench-scale: install | $(DATA)/history $(DATA)/web
	$(BIN)/python benchmarks/scale.py $(DATA) out/bench $(EVERY) $(AGAINST)

bench-html: install | $(DATA)/c3pa
	$(BIN)/pip install --quiet datatrove trafilatura faust-cchardet python-magic
	$(BIN)/python benchmarks/clean_html.py $(DATA) out/bench

bench-clean: bench-html bench-scale

$(DATA)/c3pa $(DATA)/history $(DATA)/web: | install
	mkdir -p $(DATA)
	$(if $(wildcard $(ARCHIVES)/$(@F).tar.xz),tar -xf $(ARCHIVES)/$(@F).tar.xz -C,$(BIN)/smallprint datasets $(@F) --to) $(DATA)

# Each fetches the public sets that it needs into DATA. docs/models.md says how to bundle what they write.
TRAINING_SETS := ordinary,labels,opp115-split,policyie,gkc,piextract

model-common: dev
	$(BIN)/smallprint datasets ordinary,labels --to $(DATA)
	for task in common parties edits audience; do \
		$(BIN)/smallprint train $$task --data $(DATA) --out out/models/common_weights || exit; \
	done

model-stances: dev
	$(BIN)/smallprint datasets ordinary,labels --to $(DATA)
	$(BIN)/smallprint train stances --data $(DATA) --out out/models/stance_weights
	$(BIN)/smallprint train scope --data $(DATA) --out out/models/stance_weights

model-fast: dev
	$(BIN)/smallprint datasets $(TRAINING_SETS) --to $(DATA)
	$(BIN)/smallprint train mandates,practices,flows --recipe fast-open --data $(DATA) --out out/models/fast

RECIPE ?= default

model-default: dev
	$(BIN)/smallprint datasets $(TRAINING_SETS),propbank --to $(DATA)
	$(BIN)/smallprint train mandates,practices,flows,roles --recipe $(RECIPE) --data $(DATA) --out out/models/default

MODEL ?= default

accuracy: install
	$(BIN)/smallprint datasets ordinary,gdpr-apps,opp115-split,policyie,gkc,piextract --to $(DATA)
	$(BIN)/smallprint evaluate benchmark --data $(DATA) --model $(MODEL)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip

# Changes only when a source file is added or removed, which is when the links must be made again.
.venv/sources: FORCE | $(BIN)/pip
	@find $(SOURCE) -type f -not -path '*/__pycache__/*' | sort > $@.new
	@if cmp -s $@.new $@ && ls -d build/__editable__* > /dev/null 2>&1; then rm $@.new; else mv $@.new $@; fi

.venv/installed: setup.cfg .venv/sources
	$(INSTALL) .
	scripts/ensure-java.sh .venv
	@touch $@

.venv/dev-installed: setup.cfg .venv/sources
	$(INSTALL) '.[dev]'
	scripts/ensure-java.sh .venv
	@touch $@ .venv/installed
