import { anyOf, pattern } from "./phrases.ts";

/** `also` allows paths where there is an allow list, but starts none. */
export type Effect = "allow" | "also" | "forbid";

const VERB = anyOf(
  "edit modify change touch alter update write(?:_to|_in)? work_(?:in|on) make_(?:any_)?changes_(?:to|in)",
);
const EDIT = `${VERB}(?:(?:,| or| and|, or|/) ?(?:${VERB}|create|add|delete|remove|rename|move)){0,4}`;
const EDITING = anyOf("editing modifying changing touching");
const EDITED = anyOf("edited modified changed touched altered");
const CHANGES = anyOf("changes? edits? modifications? writes? work");
const YOU = `(?:please )?(?:(?:you|the agent) )?`;
const MAY = `${YOU}(?:${anyOf("may can must should are_allowed_to are_free_to feel_free_to allowed_to")} )?`;
const NOT = `${YOU}${anyOf("do_not don['’]?t never must_not mustn['’]t may_not should_not cannot must_never")}`;
const THINGS = anyOf("files? paths? folders? director(?:y|ies) dirs? code anything everything");
const THESE = `(?: (?:the following|these|any of these|any of the following))?(?: ${THINGS})?(?: below)?`;
const OUTSIDE = anyOf("outside(?:_of)? except(?:_for)? but other_than beyond apart_from");
const DENY = `(?:${NOT} ${EDIT}|avoid ${EDITING}|no ${CHANGES}(?: to| in)?)`;
const KEEP_OUT = anyOf(`
  forbid(?:den)? off[\\x20-]limits out[\\x20-]of[\\x20-]scope not_in_scope read[\\x20-]?only not_allowed disallowed
  prohibited protected frozen excluded? excludes deny denied hands_off
`);
const UNTOUCHED = anyOf("alone untouched unchanged unmodified as_is as_it_is");

interface Lead {
  words: RegExp;
  effect?: Effect;
  firm?: true;
}

const lead = (words: string): RegExp => pattern`^${words}${THESE}(?: ?: ?| |$)`;

/** What may come before a list of paths; the first that matches counts. `firm` ones need no more to be a limit. */
const LEADS: Lead[] = [
  {
    words: lead(`(?:${DENY}(?: any)?(?: ${THINGS})?|nothing|${EDIT} nothing) ${OUTSIDE}`),
    effect: "allow",
    firm: true,
  },
  { words: lead(`(?:${MAY}${EDIT} )?(?:anything|everything|all files|any file) ${OUTSIDE}`), effect: "forbid" },
  { words: lead(`(?:${DENY}|${KEEP_OUT}|(?:stay|keep) (?:out of|away from))`), effect: "forbid" },
  { words: lead(`${THINGS} (?:${NOT} ${EDIT}|not to ${EDIT}|to leave ${UNTOUCHED}|${KEEP_OUT})`), effect: "forbid" },
  { words: lead(`(?:not|never|avoid|except(?: for)?|excluding|leave ${UNTOUCHED})`), effect: "forbid" },
  { words: lead(`(?:${MAY}also ${EDIT}|also allowed|also)`), effect: "also" },
  { words: lead(`(?:${MAY}only ${EDIT}|${MAY}(?:${EDIT}|${CHANGES}) only|only)`), effect: "allow", firm: true },
  {
    words: lead(`${YOU}(?:stay|work|keep (?:all |your )?${CHANGES}) (?:within|inside|in|to)`),
    effect: "allow",
    firm: true,
  },
  {
    words: lead(
      `(?:(?:limit|restrict|confine) (?:all |your )?${CHANGES}|(?:${CHANGES} (?:are |is )?)?(?:limited|restricted|confined)) to`,
    ),
    effect: "allow",
    firm: true,
  },
  { words: lead(anyOf("allow(?:ed)? permitted editable writable in[\\x20-]scope included?")), effect: "allow" },
  { words: lead(`(?:${THINGS} (?:to |in scope|allowed|${MAY})(?:${EDIT})?|${MAY}${EDIT})`), effect: "allow" },
  {
    words: pattern`^(?:${THINGS}|${anyOf("rules constraints boundaries limits source tests docs new_files?")})(?:: ?|$)`,
  },
];

export function findLead(text: string): Lead | undefined {
  // Compiling the patterns costs more than the rest of a dispatch, and a line that starts with a path needs none.
  const startsWithWord = /^[a-z'’-]+(?:\/ ?[a-z]+)*(?:[ :,]|$)/i.test(text);
  return startsWithWord ? LEADS.find(({ words }) => words.test(text)) : undefined;
}

/** The effect that a label such as `Do not edit` has on the lines under it; `usual` if it only groups them. */
export function labelEffect(label: string): Effect | "usual" | undefined {
  const found = label.length < 120 ? findLead(label) : undefined;
  if (!found || !/^(?:in|under|inside|within)?$/i.test(label.replace(found.words, ""))) return undefined;
  return found.effect ?? "usual";
}

/** Words around a path that add nothing to it. */
export const BEFORE_PATH = pattern`^(?:(?:(?:any|all|the) )?(?:${THINGS} )?(?:in|under|inside|within) )?(?:the )?(?:(?:file|folder|directory) )?`;
export const AFTER_PATH = pattern`^ ${anyOf("files? folders? director(?:y|ies) dirs? tree")}\b`;

/** What may follow a list of paths and forbid it. */
export const FORBIDS = pattern`^(?:(?:is |are )?${KEEP_OUT}|${NOT} (?:${EDIT}|be ${EDITED})(?: it| this| them| these)?|no ${CHANGES}|(?:leave (?:it )?|(?:must |should )?(?:stays?|remains?) )?${UNTOUCHED})$`;
/** What may follow a forbidden path and only insist. */
export const INSISTS = pattern`^${anyOf(`
  (?:under|in)_any_(?:circumstances?|case|event|way|form) for_any_reason at_any_(?:cost|point|time) ever whatsoever either
  please no_matter_what whatever_happens (?:in|for|during|as_part_of)_this_(?:task|change|session) for_now
`)}$`;
export const LEAVE = /^(?:leave|keep) /i;
export const HARMLESS = pattern`^(?:${anyOf(`
  only new new_(?:file|folder|directory) create recursively nothing_else (?:if|as)_needed at_all everything_(?:in|under)_it
  its_contents (?:is|are)_(?:allowed|in_scope) allowed
`)}|(?:only )?(?:may|can) (?:change|be ${EDITED}))$`;
/** A remark after which a path may not be one to edit. */
export const NOT_FOR_EDITING = pattern`^(?:no|not|never)$|\b${anyOf(`
  read reference context example see leave frozen forbidden limits out_of_scope owned ${UNTOUCHED.replaceAll(" ", "_")}
  not_(?:this|that|here|yet|to|be)
`)}\b|\b(?:${DENY}|hands off)(?:$|[,;]| ${anyOf("anything it this these them here there in at unless without if except")}\b)`;
/** An item that only a reviewer can place, ahead of paths in a list: "the pipeline or infra/". */
export const PLAIN_ITEM = pattern`^(?:(?!${anyOf("in of under inside within from to for that which if unless")} )[a-z-]+ ){0,3}?[a-z-]+(?:,? or |,? and |, )`;
export const BUT = /\b(?:except|unless|but|only|without|other than|apart from|beyond|if|until)\b/i;
/** After "and", these start a new thought rather than name more to edit. */
export const NEW_THOUGHT = /^(?:keep|do|don['’]?t|never|no|not|nothing|leave|avoid|make|use|stay|without)\b/i;
export const EVERYTHING = /^(?:the )?(?:whole|entire) (?:repo|repository|project|codebase)$/i;
