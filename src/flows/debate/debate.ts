import type { Admitted } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import type { OrderOf } from "../order.ts";

export function debate(_order: OrderOf<"debate">): Promise<Admitted> {
  throw new UserError("csa debate is not built yet.", "Use csa run.");
}
