import { sign } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openEnvelope } from "../../src/receipt/envelope.ts";
import { keyLine, keyring } from "../../src/receipt/key.ts";
import { objection, readSettings, withdraws } from "../../src/receipt/policy.ts";
import { publishable } from "../../src/receipt/publishable.ts";
import { KEY, LINE, newKey, payloadOf, signed } from "./support.ts";

const SEEDED = { seed: 5, numRuns: 400 };
const trusted = keyring([LINE]);
const { envelope, receipt } = signed();
const withFields = (fields) => JSON.stringify({ ...JSON.parse(envelope), ...fields });

function resigned(from: string, to: string) {
  const payload = payloadOf(envelope).replace(from, to);
  const bytes = Buffer.from(`DSSEv1 28 application/vnd.in-toto+json ${Buffer.byteLength(payload)} ${payload}`);
  const signatures = [{ sig: sign(null, bytes, KEY).toString("base64") }];
  return withFields({ payload: Buffer.from(payload).toString("base64"), signatures });
}

test("a version 1 receipt opens and covers, in every release", () => {
  const text = fs.readFileSync(path.join(import.meta.dirname, "fixtures/version-1.json"), "utf8");
  const opened = openEnvelope(text, keyring(["ed25519:Awicau6VROsf_FQvBYxWOxq01RAP3a7luiQZcnLHkyk"]));
  expect(opened).toEqual({ receipt: JSON.parse(payloadOf(text)).predicate });
  expect(opened.receipt).toMatchObject({ version: 1, result_tree: "19d608af8e31cd5aa3cd616cd2db76edf50f922a" });
  expect(objection(opened.receipt, readSettings('[run]\ngate = ["sh -n lib/double.sh"]', ""))).toBeUndefined();
});

test("no change to the payload's bytes verifies", () => {
  const original = Buffer.from(payloadOf(envelope));
  const edit = fc.tuple(fc.nat(original.length), fc.nat(3), fc.uint8Array({ maxLength: 3 }));
  fc.assert(
    fc.property(edit, ([at, cut, put]) => {
      const edited = Buffer.concat([original.subarray(0, at), put, original.subarray(at + cut)]);
      const opened = openEnvelope(withFields({ payload: edited.toString("base64") }), trusted);
      expect(opened).toMatchObject(edited.equals(original) ? { receipt } : { refusal: "bad_signature" });
    }),
    SEEDED,
  );
});

test("no change to the payload's text verifies, not even one that Node would decode alike", () => {
  const { payload } = JSON.parse(envelope);
  const edit = fc.tuple(fc.nat(payload.length), fc.nat(1), fc.constantFrom("", " ", "\n", "=", "A", "z", "!", "é"));
  fc.assert(
    fc.property(edit, ([at, cut, put]) => {
      const edited = payload.slice(0, at) + put + payload.slice(at + cut);
      expect("receipt" in openEnvelope(withFields({ payload: edited }), trusted)).toBe(edited === payload);
    }),
    SEEDED,
  );
});

test("whatever is no receipt is refused, and throws nothing", () => {
  const anything = fc.oneof(
    fc.string(),
    fc.json(),
    fc.json().map((json) => withFields({ payload: Buffer.from(json).toString("base64") })),
    fc.jsonValue().map((signatures) => withFields({ signatures })),
  );
  fc.assert(
    fc.property(anything, (text) => "refusal" in openEnvelope(text, trusted)),
    SEEDED,
  );
});

test.each([
  ["another's key", signed({}, newKey()).envelope, "unknown_key", /unknown key, ed25519:/],
  ["another's key under a trusted name", signed({ signer: LINE }, newKey()).envelope, "bad_signature", /signature/],
  ["no signature", withFields({ signatures: [] }), "bad_signature", /signature/],
  ["a later version", signed({ version: 2 }).envelope, "malformed", /version 2.*upgrade/],
  ["a tree that is no id", signed({ result_tree: "--help" }).envelope, "malformed", /result_tree/],
  ["another payload type", withFields({ payloadType: "text/plain" }), "malformed", /no DSSE envelope/],
  ["another predicate type", resigned("urn:csa-runner", "urn:other"), "malformed", /predicateType/],
  ["nine signatures", withFields({ signatures: Array(9).fill({ sig: "" }) }), "malformed", /no DSSE envelope/],
  ["more than 1 MiB", signed({ kind: "x".repeat(2 ** 20) }).envelope, "malformed", /1 MiB/],
])("a receipt with %s is refused", (_what, text, refusal, problem) => {
  expect(openEnvelope(text, trusted)).toMatchObject({ refusal, problem: expect.stringMatching(problem) });
});

test("a key is read from a line with a name after it, or from PEM, and nothing else is one", () => {
  const pem = KEY.export({ type: "pkcs8", format: "pem" });
  expect([` ${LINE} build machine`, pem].map((text) => [...keyring([text]).keys()])).toEqual([[LINE], [LINE]]);
  expect(keyring(["", "ssh-rsa AAAA", LINE.slice(0, -1), `${keyLine(newKey())}x`]).size).toBe(0);
});

const [named, , gate] = receipt.checks;
const GATED = '[run]\ngate = ["sh -n lib/double.sh"]\n';

test.each([
  ["a run", {}, GATED, undefined],
  ["a check", { kind: "check" }, "", undefined],
  ...["plan", "batch", "review", "debate", "pr"].map((kind) => [`a ${kind}`, { kind }, "", "not_approved"]),
  ["a child", { depth: 2 }, "", "not_approved"],
  ["an escalation", { decision: "escalate" }, "", "not_approved"],
  ["an override", { decided_by: "manager" }, "", "override"],
  ["an allowed override", { decided_by: "manager" }, "[verify]\noverrides = true", undefined],
  [
    "an override of the gate",
    { decided_by: "manager", checks: [{ ...gate, passed: false }] },
    `${GATED}[verify]\noverrides = true`,
    "gate_missing",
  ],
  ["a run without the gate", { checks: [named] }, GATED, "gate_missing"],
  ["half of the gate", {}, '[run]\ngate = ["sh verify.sh", "npm test"]', "gate_missing"],
  ["a gate that DONE WHEN ran", { checks: [named] }, '[run]\ngate = [" sh verify.sh"]', undefined],
  [
    "a gate that had to fail",
    { checks: [{ ...named, exit_code: 1 }] },
    '[run]\ngate = ["sh verify.sh"]',
    "gate_missing",
  ],
  ["a redacted gate", { checks: [{ ...gate, command: "[PATH]", redacted: true }] }, GATED, undefined],
  [
    "a command redacted to look like the gate",
    { checks: [{ ...named, redacted: true }] },
    '[run]\ngate = ["sh verify.sh"]',
    "gate_missing",
  ],
  [
    "a csa.toml from Windows and a later release",
    { checks: [] },
    `\uFEFF# Ours\r\n[later]\r\nx = 1\r\n${GATED}later = 2\r\n`,
    "gate_missing",
  ],
])("the rules on %s", (_what, fields, config, refusal) => {
  expect(objection({ ...receipt, ...fields }, readSettings(config, "csa.toml"))?.refusal).toBe(refusal);
});

test.each([
  [{}, true],
  [{ signer: "another" }, false],
  [{ session: "another" }, false],
  [{ change: { digest: "a follow-up's" } }, false],
  [{ signed_at: "2000" }, false],
])("whether a rejection with %j withdraws an approval", (fields, expected) => {
  expect(withdraws({ ...receipt, decision: "reject", ...fields }, receipt)).toBe(expected);
});

test("a rule under [verify] that this release does not know is not passed over", () => {
  expect(() => readSettings("[verify]\nsigners = 2", "csa.toml at A")).toThrow(/csa.toml at A.*verify.signers/);
});

test.each([
  ["npm test", "npm test"],
  ["sh '/tmp/the project/t.sh' >/dev/null", "sh '[ROOT]/t.sh' >/dev/null"],
  ["curl localhost:80/usr/x https://example.com/etc && grep -q '/api/users' a/tmp/b", undefined],
  ["sed 's/etc/usr/' ./var/x | /usr/bin/sort; ls ~/x $HOME/etc", undefined],
  ['test -e "/tmp/my notes/x" && cat /var/a\\ b', 'test -e "[PATH]" && cat [PATH]', true],
  [
    "PATH=/opt/x:/var/y cc -I/usr/local/mine --out=/tmp/o file:///tmp/u",
    "PATH=[PATH]:[PATH] cc -I[PATH] --out=[PATH] file://[PATH]",
    true,
  ],
  [`echo [${os.homedir()}]`, "echo [[PATH]]", true],
  ["ls ${OUT:-/var/out}", "ls ${OUT:-[PATH]}", true],
  ["psql postgres://me:hunter2@db.example.com/x", "psql postgres://[LOGIN]@db.example.com/x", true],
  ["psql postgres://me:me@localhost/x postgres://me:$PW@db.example.com", undefined],
  ["login [DB_PASSWORD#0a1b2c3d]", "login [DB_PASSWORD]", true],
])("%s is published as %s", (text, published = text, redacted = false) => {
  expect(publishable(text, "/tmp/the project")).toEqual({ text: published, redacted });
});
