// A loopback registry for npm, Python, Cargo and Go. Its package `factor` is the number 2 in 1.0.0, and 3 in 1.1.0.
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { execaSync } from "execa";
import { MODULES } from "./install.ts";

const RELEASES = Object.entries({ "1.0.0": 2, "1.1.0": 3 });
const TAR = "tar -czf ../archive *";
const ZIP =
  '/usr/bin/python3 -c \'import sys, zipfile as z; a = z.ZipFile("../archive", "w"); [a.write(f) for f in sys.argv[1:]]; a.close()\' $(find * -type f)';

export async function startRegistry() {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "csa-registry-"));
  const served = new Map();
  const server = http.createServer((request, response) => {
    const name = decodeURIComponent(request.url);
    const type = name.endsWith("/") ? "text/html" : "application/json";
    response.writeHead(served.has(name) ? 200 : 404, { "content-type": type }).end(served.get(name) ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  /** Writes the files into a new folder, and runs the command there. */
  const build = (files, command) => {
    const folder = path.join(fs.mkdtempSync(path.join(top, "build-")), "files");
    fs.mkdirSync(folder);
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), text);
    }
    execaSync("sh", ["-ec", command], { cwd: folder });
    return folder;
  };
  const archive = (name, files, command) =>
    served.set(name, fs.readFileSync(`${build(files, command)}/../archive`)).get(name);
  const shelf = { url, served, build, archive };

  for (const publish of [npm, python, go]) publish(shelf);
  return {
    url,
    cargoIndex: cargo(shelf),
    /** Adds a real package, as the global setup has installed it. */
    mirror(name) {
      const manifest = JSON.parse(fs.readFileSync(path.join(MODULES, name, "package.json"), "utf8"));
      // Its builds for other platforms are not there.
      const optional = Object.entries(manifest.optionalDependencies ?? {});
      manifest.optionalDependencies = Object.fromEntries(
        optional.filter(([other]) => fs.existsSync(path.join(MODULES, other))),
      );
      if (!served.has(`/npm/${name}`))
        npmPackage(shelf, [[manifest, {}, `cp -R '${MODULES}/${name}' package; ${TAR}`]]);
    },
    stop() {
      server.close().closeAllConnections();
      fs.rmSync(top, { recursive: true });
    },
  };
}

const hash = (algorithm, bytes, encoding = "hex") => createHash(algorithm).update(bytes).digest(encoding);

function npm(shelf) {
  const releases = RELEASES.map(([version, factor]) => {
    const manifest = { name: "factor", version };
    return [
      manifest,
      { "package/package.json": JSON.stringify(manifest), "package/index.js": `module.exports = ${factor};\n` },
      TAR,
    ];
  });
  npmPackage(shelf, releases);
}

function npmPackage({ url, served, archive }, releases) {
  const [{ name, version: latest }] = releases.at(-1);
  const [versions, time] = [{}, {}];
  for (const [manifest, files, command] of releases) {
    const file = `/npm/${name}/-/${name}-${manifest.version}.tgz`;
    const bytes = archive(file, files, command);
    const dist = {
      tarball: url + file,
      shasum: hash("sha1", bytes),
      integrity: `sha512-${hash("sha512", bytes, "base64")}`,
    };
    versions[manifest.version] = { ...manifest, dist };
    served.set(`/npm/${name}/${manifest.version}`, JSON.stringify(versions[manifest.version]));
    time[manifest.version] = "2020-01-01T00:00:00.000Z";
  }
  served.set(`/npm/${name}`, JSON.stringify({ name, "dist-tags": { latest }, versions, time }));
}

function python({ served, archive }) {
  const links = RELEASES.map(([version, factor]) => {
    const [wheel, info] = [`factor-${version}-py3-none-any.whl`, `factor-${version}.dist-info`];
    const files = {
      "factor.py": `FACTOR = ${factor}\n`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: factor\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      [`${info}/RECORD`]: `factor.py,,\n${["METADATA", "WHEEL", "RECORD"].map((name) => `${info}/${name},,\n`).join("")}`,
    };
    return `<a href="/wheels/${wheel}#sha256=${hash("sha256", archive(`/wheels/${wheel}`, files, ZIP))}">${wheel}</a>`;
  });
  served.set("/simple/factor/", links.join("\n"));
}

/** Returns the folder of its index, a git repository. */
function cargo({ url, build, archive }) {
  const lines = RELEASES.map(([version, factor]) => {
    const files = {
      [`factor-${version}/Cargo.toml`]: `[package]\nname = "factor"\nversion = "${version}"\nedition = "2021"\n`,
      [`factor-${version}/src/lib.rs`]: `pub const FACTOR: i32 = ${factor};\n`,
    };
    const cksum = hash("sha256", archive(`/crates/factor/${version}/download`, files, TAR));
    return `${JSON.stringify({ name: "factor", vers: version, deps: [], cksum, features: {}, yanked: false })}\n`;
  });
  return build(
    { "config.json": JSON.stringify({ dl: `${url}/crates` }), "fa/ct/factor": lines.join("") },
    "git init -q -b master; git add -A; git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Index",
  );
}

function go({ served, archive }) {
  const [at, manifest] = ["/go/example.com/factor/@v", "module example.com/factor\n\ngo 1.19\n"];
  served.set(`${at}/list`, RELEASES.map(([version]) => `v${version}\n`).join(""));
  for (const [version, factor] of RELEASES) {
    const folder = `example.com/factor@v${version}`;
    served.set(`${at}/v${version}.info`, JSON.stringify({ Version: `v${version}` }));
    served.set(`${at}/v${version}.mod`, manifest);
    const files = {
      [`${folder}/go.mod`]: manifest,
      [`${folder}/factor.go`]: `package factor\n\nconst Factor = ${factor}\n`,
    };
    archive(`${at}/v${version}.zip`, files, ZIP);
  }
}
