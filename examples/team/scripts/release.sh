#!/bin/sh
# release.sh TAG: the release gate. Anything but an approval ends the script, so one blocking review halts the release.
set -eu
tag=${1:?Give the new tag, such as v1.1.0}
cd "$(git rev-parse --show-toplevel)"
[ -z "$(git status --porcelain)" ] || { echo "Commit first: QA opens the files as they are." >&2; exit 2; }
commit=$(git rev-parse HEAD)
last=$(git describe --tags --abbrev=0 --match 'v*')

csa run --role qa-agent 'Check that site/index.html shows "Total: 12".'
csa review --range "$last..$commit" --role tech-lead
csa review --range "$last..$commit" --role release-manager --mode security
git tag "$tag" "$commit"
echo "Tagged $tag."
