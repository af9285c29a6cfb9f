import type { Admitted } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import type { OrderOf } from "../order.ts";

export function batch(_order: OrderOf<"batch">): Promise<Admitted> {
  throw new UserError("csa batch is not built yet.", "Use csa run.");
}
