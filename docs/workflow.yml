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
      # A rebased commit is covered by the checks of its old base, which have not run on its new files. Under `with:`,
      # `rerun: true` runs them here (it needs bubblewrap, or `sandbox: false`), and `exact: true` refuses the commit.
      # OWNER is the account that holds your copy of csa-runner. Pin a commit in place of main.
      - uses: OWNER/csa-runner@main
