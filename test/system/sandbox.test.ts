import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { seatbelt } from "../../src/system/sandbox/seatbelt.ts";

test("the macOS profile denies writes, then lets deeper rules override shallower ones", () => {
  const top = fs.realpathSync(fs.mkdtempSync(`${os.tmpdir()}/csa-test-`));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  fs.mkdirSync(`${top}/a "b"`);
  const rules = [
    { path: `${top}/a "b"`, access: "none" },
    { path: `${top}/missing`, access: "write" },
    { path: top, access: "write" },
  ];
  const [program, , profile, ...command] = seatbelt.wrap(["true"], { rules, network: "host" });
  expect([program, ...command]).toEqual(["/usr/bin/sandbox-exec", "true"]);
  expect(profile.split("\n").filter((line) => line.includes("file-write"))).toEqual([
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    `(allow file-write* (subpath "${top}"))`,
    `(deny file-write* (subpath "${top}/a \\"b\\""))`,
  ]);
  expect(profile).toContain(`(deny file-read-data (subpath "${top}/a \\"b\\""))`);
});
