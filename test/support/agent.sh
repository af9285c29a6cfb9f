# What a scripted agent can call. $NOTES is a folder that it shares with the test, and $CALLER the user's checkout.
# Agents that run side by side each read their own copy of the prompt.
PROMPT=$(mktemp "$NOTES/.prompt.XXXXXX")
tee "$NOTES/$CSA_JOB-$CSA_DEPTH-$CSA_ATTEMPT.prompt" > "$PROMPT"
echo "$CSA_JOB" >> "$NOTES/started"
summary="Double the number"
risks="risks_identified = []"

mend() { echo 'echo $(($1 * 2))' > lib/double.sh; }
told() { grep -qF -- "$1" "$PROMPT"; }
note() { cat > "$NOTES/$1"; }

# Says that it has got here, and waits until the test lets it go on.
hold() {
  touch "$NOTES/held"
  while [ -d "$NOTES" ] && [ ! -e "$NOTES/released" ]; do sleep 0.05; done
}

# say STATUS [TOML to append, which starts in the report table]
say() {
  cat > "$CSA_RESULT_TOML_PATH_CONTRACT" <<TOML
[result]
status = "$1"
attempt_nonce = "$CSA_RESULT_TOML_ATTEMPT_NONCE"
summary = "$summary"
[report]
what_was_done = "Multiplied by two."
$risks
$2
TOML
}

finish() { mend && say success "$1"; }
ask() { say needs_clarification "$(printf '[clarification]\nquestions = ["%s"]' "$1")"; }
pass() { say success "$(printf '[review]\nverdict = "CLEAN"')"; }

# object SUMMARY [SEVERITY] [VERDICT]
object() {
  say success "$(printf '[review]\nverdict = "%s"\n[[review.findings]]\nseverity = "%s"\nsummary = "%s"' "${3:-HAS_ISSUES}" "${2:-high}" "$1")"
}

# argue VERDICT POINT
argue() {
  say success "$(printf '[debate]\nverdict = "%s"\nkey_points = ["%s"]\nargument = "Because: %s"' "$1" "$2" "$2")"
}
