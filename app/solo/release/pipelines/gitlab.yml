# Under Settings > CI/CD > Variables, set SOLO_REGISTRY and, protected and masked,
# SOLO_REGISTRY_TOKEN. Until SOLO_REGISTRY is set, nothing is published.
stages: [test, publish]

variables:
  # Where pip gets solo: a git URL or a wheel. The project's variable is used if it is set.
  SOLO_SOURCE: %source

default:
  image: python:3.12
  before_script:
    - %install

test:
  stage: test
  script:
    - solo validate
    - solo test --junit junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml

publish:
  stage: publish
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $SOLO_REGISTRY
  dependencies: []
  resource_group: publish
  script:
    - |
      %publish
