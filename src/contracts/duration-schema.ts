// Apart from duration.ts, which the client loads without zod.
import * as z from "zod";
import { DURATION_FORMS, secondsOf } from "./duration.ts";

export const durationSchema = z
  .union([z.string(), z.number()])
  .refine((duration) => secondsOf(duration) !== undefined, `must be ${DURATION_FORMS}`);
