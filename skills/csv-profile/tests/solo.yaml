version: 1
cases:
  - name: reports the sample as JSON
    steps:
      - step: Get JSON
        output:
          json:
            rows: 6
            columns:
              - {name: order, type: number}
              - {name: city, type: text, missing: 1}
              - {name: total, min: 7.25, max: 120}

  - name: names the line of a ragged row
    files:
      ragged.csv:
        text: |
          a,b
          1,2,3
    inputs:
      file: ragged.csv
    steps:
      - step: Profile the user's file
        exit_code: 1
        output: "ERROR: ragged.csv: line 2 has 3 fields, but the header has 2"
