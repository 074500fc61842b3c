version: 1
cases:
  - name: releases the sample project
    run: all
    steps:
      - step: Check the fragments
        output: "INFO: 3 fragments are in order"
    expect_files:
      $TRAESKILL_OUTPUT/RELEASE_NOTES.md: |
        ## 1.1.0

        ### Added

        - Reports can be exported as CSV.
        - A dark theme.

        ### Fixed

        - Dates no longer shift by a day west of Greenwich.
      CHANGELOG.md:
        pattern: '(?s)\A# Changelog\n\n## 1\.1\.0\n.*\n\n## 1\.0\.0\n'
      changes/dark-theme.added.md:
        exists: false

  - name: names a fragment of an unknown kind
    project: tests/fixtures/bad-kind
    steps:
      - step: Check the fragments
        exit_code: 1
        output:
          contains: "ERROR: changes/start-up.improved.md must be named"
