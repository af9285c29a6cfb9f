import type { Admitted } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import type { OrderOf } from "../order.ts";

export function plan(_order: OrderOf<"plan">): Promise<Admitted> {
  throw new UserError("csa plan is not built yet.", "Use csa run.");
}

export function implement(_order: OrderOf<"implement">): Promise<Admitted> {
  throw new UserError("csa implement is not built yet.", "Use csa run.");
}
