version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # These checks misread the code that cgo generates.
      - path: internal/native/av/
        linters: [gocritic]
        text: dupSubExpr|dupImport|underef

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [watchd]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
