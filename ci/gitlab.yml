# Runs the public tests on each push. Marks come from grading, which also runs hidden tests.
pre-check:
  image: "python:3.11"
  timeout: 15 minutes
  script:
    - python check.py --junit junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml

# To hand in on each push, set the variables FAIRMARK_SERVER and (masked) FAIRMARK_TOKEN.
hand-in:
  extends: pre-check
  rules:
    - if: $FAIRMARK_TOKEN && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - python check.py submit --junit junit.xml
