/** Scripted agents for every kind of session. */
export const STAFF = {
  author: `
    case $CSA_JOB in
      plan) echo "- [ ] Mend it" > "$CSA_SESSION_DIR/artifacts/TODO.md"; say success; exit ;;
      debate) argue APPROVE "It is simpler"; exit ;;
      review) pass; exit ;;
    esac
    if told "Add a note"; then echo note > added.txt; say success; else finish; fi`,
  reviewer: 'if [ "$CSA_JOB" = debate ]; then argue APPROVE "It is simpler"; else pass; fi',
};

export const TASKS = '[[tasks]]\nname = "note"\nprompt = "Add a note"\ndone_when = ["`test -e added.txt` passes"]\n';
