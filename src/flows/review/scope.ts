import type { Admitted } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import type { OrderOf } from "../order.ts";

export function reviewScope(_order: OrderOf<"review">): Promise<Admitted> {
  throw new UserError("csa review is not built yet.", "Use csa run.");
}
