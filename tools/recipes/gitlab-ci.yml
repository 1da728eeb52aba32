# For .gitlab-ci.yml. Set the project's variable INVIVO_DEB to the address of your
# build of the package, and put in your own build and tests.
invivo:
  image: debian:12
  timeout: 45m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        INVIVO_LINE: request-$CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        INVIVO_LINE: main
  variables:
    GIT_DEPTH: "0"
  cache:
    # A request starts from the main branch's corpus, and keeps its own apart.
    key: invivo-$INVIVO_LINE
    fallback_keys: [invivo-main]
    # Or it could not read the cache of a protected branch.
    unprotect: true
    paths: [invivo-out]
    when: always
  before_script:
    - apt-get update
    - apt-get install -y ca-certificates curl git make
    - curl -fsSL -o /tmp/invivo.deb "$INVIVO_DEB"
    - apt-get install -y /tmp/invivo.deb
  script:
    - make CC=invivo-cc CXX=invivo-c++
    - invivo-ci -- make CC=invivo-cc CXX=invivo-c++ check
  artifacts:
    when: always
    access: developer
    paths:
      - invivo-out/findings
      - invivo-out/findings.sarif
      - invivo-out/report.html
      - invivo-out/summary.json
