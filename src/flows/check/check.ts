import type { Admitted } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import type { OrderOf } from "../order.ts";

export function check(_order: OrderOf<"check">): Promise<Admitted> {
  throw new UserError("csa check is not built yet.", "Use csa run.");
}
