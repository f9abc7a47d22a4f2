# Run `pre-commit install` once. The hooks use the pinned tools of .venv, which `make lint` sets up.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: lint
        name: make lint
        entry: make lint
        language: system
        files: \.(py|js|toml)$
        pass_filenames: false
