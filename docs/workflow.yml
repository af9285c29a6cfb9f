name: Receipts
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # OWNER is the account that holds your copy of csa-runner. Pin a commit in place of main.
      - uses: OWNER/csa-runner@main
        with:
          # A rebased commit passes on the checks of its old base, which have not run on its new files.
          # `rerun: true` runs them here, and needs bubblewrap or `sandbox: false`. `exact: true` refuses such a commit.
          rerun: false
          exact: false
