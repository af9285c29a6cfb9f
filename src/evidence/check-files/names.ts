import { matcher } from "../../contracts/paths.ts";

/** Names and globs in lower case, at any depth. A folder's name covers all that is in it. */
const NAMES = {
  tests: `test tests spec specs e2e t/*.t __tests__ testing cypress *[._-]{test,tests}/ {test,tests}[_-]*/
    {test,tests,spec}.* {test,tests}[_-]* *[._-]{test,tests,spec,specs,unittest}.* *.{cy,e2e,test-d,tftest}.*
    *.{bats,feature} {run,run_,run-}{test,tests}{,.*} conftest.py {check,checks,verify,assert}{,[_-]*}.{sh,bash}
    {setuptests,testutil,testutils,testhelper,testhelpers}{,.*}`,
  fixtures: `fixture fixtures __fixtures__ __mocks__ mocks testdata test_data snapshots __snapshots__ golden goldens
    cassettes *.{snap,snap.new,golden,ambr} *.approved.*`,
  javascript: `package.json package.yaml package-lock.json npm-shrinkwrap.json yarn.lock pnpm-*.yaml bun.{lock,lockb}
    bunfig.toml deno.{json,jsonc,lock} .npmrc .yarnrc* .yarn .pnp.* .pnpmfile.* node_modules {ts,js}config*.json
    {jest,vitest,vite,playwright,cypress,karma,wdio,ava,stryker,nyc}.{config,conf,setup,workspace}.*
    {babel,eslint,prettier,stylelint,webpack,rollup,commitlint,lint-staged,oxlint}.config.*
    {jest,vitest,playwright}.*.config.*
    .{eslint,prettier,stylelint,oxlint,mocha,babel,swc,nyc,c8,tap,jshint,commitlint}{rc,rc.*,ignore}
    biome.{json,jsonc} knip.{json,jsonc} {turbo,nx,lerna,angular}.json {gulp,grunt}file.*`,
  python: `pyproject.toml setup.{py,cfg} {tox,pytest,.pytest,mypy,.mypy}.{ini,toml} noxfile.py
    {requirements,constraints}*.{txt,in} requirements/*.txt pipfile{,.lock} {poetry,uv,pdm,pixi}.{lock,toml}
    hatch.toml environment.{yml,yaml} {,.}ruff.toml .flake8 {,.}pylintrc .coveragerc pyrightconfig.json
    {site,user}customize.py *.pth .venv venv`,
  rust: "cargo.{toml,lock} .cargo build.rs rust-toolchain{,.toml} {,.}{clippy,rustfmt}.toml {deny,nextest}.toml",
  go: "go.{mod,sum,work,work.sum} .golangci.* vendor/modules.txt",
  jvm: `pom.xml *.gradle{,.kts} gradle.{properties,lockfile} gradle {gradlew,mvnw}{,.*} .mvn buildsrc *.sbt
    {checkstyle,detekt,testng}*.{xml,yml} project.clj deps.edn`,
  ruby: "gemfile{,.lock} *.gemspec rakefile *.rake .rspec .rubocop* .bundle",
  php: "composer.{json,lock} {,.}{phpunit,phpstan,psalm,phpcs}*.{xml,neon,dist} vendor/bin",
  dotnet: `*.{csproj,fsproj,vbproj,sln,slnx,runsettings} directory.*.{props,targets} global.json nuget.config
    packages.{config,lock.json}`,
  others: `mix.{exs,lock} package.{swift,resolved} pubspec.{yaml,lock} analysis_options.yaml build.zig{,.zon} *.cabal
    stack.yaml cmakelists.txt cmakepresets.json *.cmake meson.build configure.ac *.{bazel,bzl} .bazelrc
    .clang-{tidy,format} flake.{nix,lock} .shellcheckrc .markdownlint* .yamllint* .editorconfig {,.}codecov.yml`,
  runners: `{,gnu}makefile{,.*} *.mk {,.}justfile *.just taskfile*.{yml,yaml} {,.}mise.toml .tool-versions .nvmrc
    .{node,python,ruby}-version .envrc`,
  hooks: `.husky .huskyrc* .githooks {,.}lefthook{,-local}{,.*} .pre-commit-{config,hooks}.{yml,yaml} .lintstagedrc*
    .simple-git-hooks* .overcommit.yml .gitattributes csa.toml`,
};

const isListed = matcher(
  Object.values(NAMES)
    .flatMap((names) => names.split(/\s+/))
    .map((name) => `**/${name}`),
);

/** `ParserTest.java`, but not `Contest.java`. */
const TEST_CLASS =
  /(?:[a-z\d](?:Tests?|Spec|IT)|(?:^|\/)Test[A-Z]\w*)\.(?:java|kt|scala|groovy|cs|fs|php|swift|m|cpp)$|[a-z]Tests?\//;

/** Whether the path's name alone shows it to be a test, or something that sets up, configures or stands in for one. */
export function isCheckByName(path: string): boolean {
  // `spec.md` is a document, but any file in a folder of tests may be a fixture.
  const name = path.replace(/[^/]*\.md$/i, "document");
  return TEST_CLASS.test(name) || isListed(name.toLowerCase());
}
