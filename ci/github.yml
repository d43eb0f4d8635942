# Runs the public tests on each push. Marks come from grading, which also runs hidden tests.
name: Pre-check

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: .precheck/requirements.txt
      - name: Run the public tests
        run: python check.py --junit junit.xml
      # To hand in on each push, set the variable FAIRMARK_SERVER and the secret FAIRMARK_TOKEN.
      - name: Hand in
        if: >-
          !cancelled() && vars.FAIRMARK_SERVER != '' && github.event_name == 'push'
          && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
        run: python check.py submit --junit junit.xml
        env:
          FAIRMARK_SERVER: ${{ vars.FAIRMARK_SERVER }}
          FAIRMARK_TOKEN: ${{ secrets.FAIRMARK_TOKEN }}
      - name: Publish the JUnit report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: junit
          path: junit.xml
