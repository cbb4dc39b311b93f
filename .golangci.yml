version: "2"
linters:
  default: standard
  enable: [errorlint, lll, misspell, revive, unconvert, unparam, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [lll]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    revive:
      rules:
        - name: bare-return
        - name: indent-error-flow
        - name: superfluous-else
        - name: useless-break
    staticcheck:
      checks: [all, -ST1003] # bindings keep the names that their constants have in C
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
