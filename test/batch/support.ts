import toml from "@iarna/toml";

/** An author that runs the shell between << and >> in its prompt, unless that has reported already. */
export const OBEDIENT = `task=$(sed -n 's/.*<<\\(.*\\)>>.*/\\1/p' "$PROMPT" | head -1)
eval "$task"; [ -e "$CSA_RESULT_TOML_PATH_CONTRACT" ] || say success`;

/** A task that has to leave the file `lib/NAME`. */
export function task(name, shell = `echo ${name} > lib/${name}`, more = {}) {
  return { name, prompt: `<<summary=${name}; ${shell}>>`, done_when: [`\`test -s lib/${name}\` passes`], ...more };
}

export function writeBatch(project, tasks, file = "../tasks.toml") {
  return project.write(file, toml.stringify({ tasks }));
}

export function decisions({ tasks }) {
  return Object.fromEntries(tasks.map(({ name, decision }) => [name, decision]));
}
