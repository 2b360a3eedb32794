name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # The script installs Debian's packages, and its cluster needs namespaces, cgroups and a real file system.
    container:
      image: debian:12
      options: --privileged --volume /var/tmp
    steps:
      - run: apt-get update -qq && apt-get install -y -qq bzip2 ca-certificates git procps
      - uses: actions/checkout@v4
        # The compatibility tests build the release from history.
        with: {fetch-depth: 0}
      # The runner's user owns the checkout, and the container's root reads its history.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /usr/local/bin/micromamba, init-shell: none}
      - run: .ci/run
