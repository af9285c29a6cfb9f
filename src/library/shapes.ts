// The types that the library takes from the schemas. scripts/declarations.js writes them out in full, so that a user of
// the package needs no zod.
import * as z from "zod";
import { requestSchema } from "../contracts/request.ts";
import { sessionJsonSchema } from "../contracts/session-json.ts";
import { verificationSchema, verifyRequestSchema } from "../contracts/verification.ts";

type Schema<Kind> = Extract<(typeof requestSchema.options)[number], { shape: { kind: z.ZodLiteral<Kind & string> } }>;

function schemaOf<Kind extends string>(kind: Kind): Schema<Kind> {
  return requestSchema.options.find((schema) => schema.shape.kind.value === kind) as Schema<Kind>;
}

const FILLED = { kind: true, cwd: true } as const;
const WORKED = { ...FILLED, text: true, file: true, dryRun: true } as const;

export const shapesSchema = z.object({
  session: sessionJsonSchema,
  run: schemaOf("run").omit({ ...WORKED, observed: true, newId: true }),
  plan: schemaOf("plan").omit(WORKED),
  implement: schemaOf("implement").omit({ ...WORKED, session: true }),
  batch: schemaOf("batch").omit(WORKED),
  review: schemaOf("review").omit(FILLED),
  debate: schemaOf("debate").omit({ ...FILLED, text: true }),
  verify: verifyRequestSchema.omit({ cwd: true }),
  verification: verificationSchema,
});

export type Shapes = z.infer<typeof shapesSchema>;
