import { execa } from "execa";
import { expect } from "vitest";
import { payloadOf } from "../receipt/support.ts";
import { HAS_SANDBOX, TASK, test } from "../support/project.ts";
import { locate } from "./install.ts";

/** With no network at all, where that can be had. */
const OFFLINE = HAS_SANDBOX ? ["bwrap", "--dev-bind", "/", "/", "--unshare-net"] : [];

test("cosign accepts a receipt offline, and refuses an edited one, another change and another key", async ({
  project,
}) => {
  const p = await project();
  const { receipt_path } = await p.run(TASK, "--land");
  p.write("../key.pem", (await p.csa("key", "--pem")).stdout);
  await p.sh("git diff-tree -r -z HEAD~ HEAD > ../change; git diff-tree -r -z HEAD HEAD~ > ../undoing");
  const cosign = ({ receipt = receipt_path, subject = "change", key = "key.pem" }) => {
    const flags = ["--key", key, "--signature", receipt, "--type", "urn:csa-runner:receipt", "--insecure-ignore-tlog"];
    const [program, ...args] = [...OFFLINE, locate("cosign"), "verify-blob-attestation", ...flags, subject];
    return execa(program, args, { cwd: p.top, env: p.env, extendEnv: false, reject: false });
  };
  const refusal = (text) => ({ exitCode: 1, stderr: expect.stringMatching(text) });

  expect(await cosign({})).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("Verified OK") });
  const payload = Buffer.from(payloadOf(p.read(receipt_path)).replaceAll("verify.sh", "vilify.sh")).toString("base64");
  const edited = p.write("../edited.json", JSON.stringify({ ...JSON.parse(p.read(receipt_path)), payload }));
  expect(await cosign({ receipt: edited })).toMatchObject(refusal(/signature/i));
  expect(await cosign({ subject: "undoing" })).toMatchObject(refusal(/subject|digest/i));
  await p.sh("rm -r ../home/.local/state/csa-runner/keys");
  p.write("../other.pem", (await p.csa("key", "--pem")).stdout);
  expect(await cosign({ key: "other.pem" })).toMatchObject(refusal(/signature/i));
});
