version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      checks: [all, -ST1003] # bindings keep the names that their constants have in C
formatters:
  enable: [gofmt]
