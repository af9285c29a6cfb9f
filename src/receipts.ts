// The bundle for the commands that start no session, and so need no supervisor: verify, key and push.
import { type Pushed, push } from "./flows/push/push.ts";
import { openRepository } from "./workspace/repository.ts";

export { publicKey } from "./flows/key.ts";
export { verify } from "./flows/verify/verify.ts";

export async function pushFrom(cwd: string, remote?: string): Promise<Pushed> {
  return push(await openRepository(cwd), { remote });
}
