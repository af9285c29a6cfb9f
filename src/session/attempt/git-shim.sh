# Refuses the usual ways around git hooks at once, so that no attempt is wasted on one. This is only feedback:
# the runner commits with the hooks on in any case. Expects $csa_git and $csa_workspace.

# Prints the bypass that the arguments hold, if any. Runs in a subshell, as it follows -C.
bypass() (
  found=
  while [ $# -gt 0 ]; do
    case $1 in
      -C) cd "$2" 2>/dev/null || exit; shift ;;
      -c | --config-env) moves_hooks "$2" && found="$1 $2"; shift ;;
      --config-env=*) moves_hooks "${1#*=}" && found=$1 ;;
      --git-dir | --work-tree | --namespace) shift ;;
      -*) ;;
      *) break ;;
    esac
    [ $# -gt 0 ] && shift
  done
  action=$1
  [ $# -gt 0 ] && shift
  case $action in
    commit | merge | rebase | am | push | pull | cherry-pick | revert) in_commit "$@" ;;
    config) found=; in_config "$@" ;;
    *) exit ;;
  esac
  # A test suite may do as it likes in repositories of its own.
  [ -n "$found" ] && [ "$("$csa_git" rev-parse --show-toplevel 2>/dev/null)" = "$csa_workspace" ] && printf %s "$found"
)

moves_hooks() {
  case $1 in [cC][oO][rR][eE].[hH][oO][oO][kK][sS][pP][aA][tT][hH]*) ;; *) return 1 ;; esac
}

in_commit() {
  switch=$(env | grep -iE '^(HUSKY=0|HUSKY_SKIP_HOOKS=.|LEFTHOOK=(0|false)|LEFTHOOK_(SKIP|EXCLUDE)=.|SKIP(_SIMPLE_GIT_HOOKS)?=.|GIT_CONFIG_(KEY_[0-9]+|PARAMETERS)=.*core\.hookspath)')
  found=${found:-$switch}
  while [ $# -gt 0 ]; do
    case $1 in
      --) return ;;
      --no-veri | --no-verif | --no-verify) found=--no-verify ;;
      --message | --file | --author | --date | --trailer) shift ;;
      --*) ;;
      -*)
        # Whatever follows a letter that takes a value is that value.
        letters=${1%%[mFCctuS]*}
        case $action$letters in commit*n*) found="-n (--no-verify)" ;; esac
        case ${1#"$letters"} in [mFCct]) shift ;; esac
        ;;
    esac
    [ $# -gt 0 ] && shift
  done
}

# Setting the path to what it is already stays possible, since husky does that on every install.
in_config() {
  unsets=
  while [ $# -gt 0 ] && ! moves_hooks "$1"; do
    case $1 in --unset* | unset) unsets=yes ;; --get* | get) return ;; esac
    shift
  done
  [ $# -gt 0 ] || return
  [ -z "$unsets" ] && [ $# -lt 2 ] && return
  [ "$2" = "$("$csa_git" config core.hooksPath)" ] || found="changing core.hooksPath"
}

csa_bypass=$(bypass "$@")
if [ -n "$csa_bypass" ]; then
  printf '%s\n' "csa: refused: $csa_bypass would bypass the git hooks." \
    "The runner commits your work with the hooks on anyway. Fix what they report, or ask your manager with needs_clarification." >&2
  exit 1
fi
exec "$csa_git" "$@"
