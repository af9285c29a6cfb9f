import type { Admitted } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import type { OrderOf } from "../order.ts";

export function pullRequest(_order: OrderOf<"pr">): Promise<Admitted> {
  throw new UserError("csa pr is not built yet.", "Use csa run.");
}
