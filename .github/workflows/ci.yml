name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: debian:bookworm
      # The tests of Slurm and of the subnet manager's README make their own namespaces.
      options: --privileged
    steps:
      # Without git, the checkout would be a download, and one test installs from the repository.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
