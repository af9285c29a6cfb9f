// A store's receipts for one verification: found by their names, and opened only where a commit calls for them.
import type { Receipt } from "../contracts/receipt.ts";
import { openEnvelope } from "./envelope.ts";
import type { Keyring } from "./key.ts";
import { objection, type Refusal, type Settings, withdraws } from "./policy.ts";
import { type Entry, shortChange } from "./store.ts";

/** `text` is absent for a file that was too large to read. */
export type Reader = (wanted: Iterable<Entry>) => AsyncIterable<[entry: Entry, text?: string]>;

export type Standing = { receipt: Receipt } | Refusal;

type Name = "base" | "result" | "change";

export class Shelf {
  readonly #by: Record<Name, Map<string, Entry[]>> = { base: new Map(), result: new Map(), change: new Map() };
  readonly #opened = new Map<Entry, Standing>();
  /** By session. */
  readonly #rejections = new Map<string, Receipt[]>();
  readonly #read: Reader;
  readonly #keys: Keyring;
  readonly #settings: Settings;

  constructor(entries: readonly Entry[], read: Reader, { keys, settings }: { keys: Keyring; settings: Settings }) {
    for (const entry of entries) {
      for (const name of ["base", "result", "change"] as const) add(this.#by[name], entry[name], entry);
    }
    this.#read = read;
    this.#keys = keys;
    this.#settings = settings;
  }

  with(name: Name, value: string): readonly Entry[] {
    return this.#by[name].get(value) ?? [];
  }

  /** Also opens the others of the same change, since a withdrawal would be among them. */
  async open(wanted: Iterable<Entry>): Promise<void> {
    const changes = new Set([...wanted].map(({ change }) => change));
    const unread = [...changes].flatMap((change) => this.with("change", change));
    for await (const [entry, text] of this.#read(unread.filter((each) => !this.#opened.has(each)))) {
      const opened = this.#unseal(entry, text);
      this.#opened.set(entry, opened);
      if ("receipt" in opened && opened.receipt.decision === "reject")
        add(this.#rejections, opened.receipt.session, opened.receipt);
    }
  }

  /** The receipt in an opened file, if it can cover a commit. */
  standing(entry: Entry): Standing {
    const opened = this.#opened.get(entry);
    if (!opened) throw new Error("The receipt was not opened.");
    if ("refusal" in opened) return opened;
    const { receipt } = opened;
    const discarded = this.#rejections.get(receipt.session)?.some((later) => withdraws(later, receipt));
    const problem = `of session ${receipt.session} was withdrawn: the work has been rejected since`;
    return discarded ? { refusal: "withdrawn", problem } : (objection(receipt, this.#settings) ?? opened);
  }

  #unseal({ base, result, change }: Entry, text: string | undefined): Standing {
    if (text === undefined) return { refusal: "malformed", problem: "is larger than 1 MiB" };
    const opened = openEnvelope(text, this.#keys);
    if ("refusal" in opened) return opened;
    const { base_tree, result_tree, change: signed } = opened.receipt;
    const named = base_tree === base && result_tree === result && shortChange(signed.digest) === change;
    return named ? opened : { refusal: "malformed", problem: "is stored under the name of other files than it binds" };
  }
}

function add<T>(groups: Map<string, T[]>, key: string, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
