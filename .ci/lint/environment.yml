# The linters and type checkers. NumPy is here for its types, and Node.js for those in package.json.
channels:
  - conda-forge
dependencies:
  - golangci-lint=2.12.2
  - mypy=2.3.0
  - nodejs=22
  - numpy=2.4
  - python=3.11
  - ruff=0.16.9
  - shellcheck=0.11.0
