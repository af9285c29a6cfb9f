import type { ClientContext } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { some } from "../../system/text.ts";
import type { Call } from "../adapter.ts";
import { checked, Failure, failureOf } from "./failure.ts";

const valueSchema = z.object({ value: z.string() });
const groupSchema = z.object({ options: z.array(valueSchema) });

const selectorSchema = z.object({
  id: z.string(),
  category: z.string().nullish(),
  currentValue: z.string(),
  options: z.array(z.union([valueSchema, groupSchema])),
});

/** What a session lets its client choose. Options of other shapes are passed over. */
export const offerSchema = z.object({
  configOptions: z.array(selectorSchema.optional().catch(undefined)).catch([]),
  /** The form that came before config options. */
  models: z
    .object({ currentModelId: z.string(), availableModels: z.array(z.object({ modelId: z.string() })) })
    .optional()
    .catch(undefined),
});

export type Offer = z.infer<typeof offerSchema>;

type Setting = "model" | "effort";

const CATEGORIES = { model: "model", effort: "thought_level" };

export function modelOf(offer: Offer): string | undefined {
  return selector(offer, "model")?.currentValue ?? offer.models?.currentModelId;
}

/** Sets the model and the effort or fails, and returns the model that will answer. */
export async function chooseModel(
  agent: ClientContext,
  { sessionId, ...first }: Offer & { sessionId: string },
  { model, effort }: Pick<Call, Setting>,
): Promise<string | undefined> {
  let offer = first;
  const choose = async (setting: Setting, value: string): Promise<void> => {
    const option = selector(offer, setting);
    const current = setting === "model" ? modelOf(offer) : option?.currentValue;
    if (current === value) return;
    requireOffered(offer, setting, value);
    if (!option) {
      await agent.request("session/set_model", { sessionId, modelId: value });
      offer = { ...offer, models: { availableModels: [], currentModelId: value } };
      return;
    }
    const reply = agent.request("session/set_config_option", { sessionId, configId: option.id, value });
    offer = { ...offer, configOptions: (await checked(offerSchema, reply)).configOptions };
    const taken = selector(offer, setting)?.currentValue;
    if (taken !== value) throw new Failure(`Asked for the ${setting} "${value}", it chose "${taken ?? current}".`);
  };
  // The model first, as the efforts on offer depend on it.
  if (model) await choose("model", model).catch(explain("model", model));
  if (effort) await choose("effort", effort).catch(explain("effort", effort));
  return modelOf(offer);
}

function selector({ configOptions }: Offer, setting: Setting): z.infer<typeof selectorSchema> | undefined {
  return (
    configOptions.find((option) => option?.category === CATEGORIES[setting]) ??
    configOptions.find((option) => option?.id === setting)
  );
}

function requireOffered(offer: Offer, setting: Setting, value: string): void {
  const entries = selector(offer, setting)?.options.flatMap((entry) => ("options" in entry ? entry.options : entry));
  const older = setting === "model" ? offer.models?.availableModels.map(({ modelId }) => modelId) : undefined;
  const values = entries?.map((entry) => entry.value) ?? older ?? [];
  if (values.includes(value)) return;
  throw new Failure(
    values.length > 0
      ? `It does not offer the ${setting} "${value}", only ${some(values)}.`
      : `It offers no choice of ${setting}, so it cannot be asked for "${value}". Set that in its own arguments or settings instead.`,
  );
}

function explain(setting: Setting, value: string): (error: unknown) => never {
  return (error) => {
    const failure = error instanceof Failure ? undefined : failureOf(error);
    throw failure ? new Failure(`It refused the ${setting} "${value}": ${failure.message}`, failure.kind) : error;
  };
}
