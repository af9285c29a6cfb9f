// As much of GitHub's API as `csa pr` uses, on a unix socket, over bare repositories on disk.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { execaSync } from "execa";

export const BOT = "chatgpt-codex-connector[bot]";

/** Far below GitHub's 100, so that every longer list has pages. */
const PAGE = 4;

const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

export class StandIn {
  /** By `OWNER/REPO`: the path of the bare repository, and what the API says of it. */
  repositories = {};
  viewer = "author";
  permissions = { author: "admin", maintainer: "write", triager: "read" };
  pulls = [];
  comments = [];
  reviews = [];
  inline = [];
  reactions = [];
  /** By the id of a thread's first comment. */
  threads = {};
  logs = {};
  /** `METHOD /path` of every request. */
  requests = [];
  hosts = new Set();
  merges = [];
  /** Called with the head and the comment whenever the trigger is posted. */
  bot = () => {};
  /** The `runs`, `statuses` and `workflows` of a commit. */
  ci = () => ({});
  /** May answer a request in GitHub's place. `serve` gives the usual answer. */
  intercept = (_request, serve) => serve();

  /** Past 32 bits, as GitHub's ids are. */
  #id = 5_000_000_000;
  #clock = Date.parse("2030-01-01T00:00:00Z");
  #server = http.createServer((request, response) => void this.#answer(request, response));

  async listen(socket) {
    await once(this.#server.listen(socket), "listening");
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  get writes() {
    return this.requests.filter((line) => !/^GET |graphql$/.test(line));
  }

  /** All that csa has posted, in order. */
  get posts() {
    const own = [...this.comments, ...this.inline].filter(({ user }) => user?.login === this.viewer);
    return own.sort((one, other) => one.id - other.id).map(({ body }) => body);
  }

  get head() {
    return this.#show(this.pulls.at(-1)).head.sha;
  }

  git(repository, ...args) {
    return execaSync("git", ["--git-dir", this.repositories[repository].path, ...args]).stdout;
  }

  open({ from = "acme/widgets", branch = "topic", base = "main", ...rest }) {
    const number = this.pulls.length + 7;
    const html_url = `https://github.com/acme/widgets/pull/${number}`;
    this.pulls.push({
      ...this.#made(this.viewer),
      number,
      html_url,
      state: "open",
      body: null,
      mergeable: true,
      merged_at: null,
      from,
      branch,
      base: { ref: base },
      ...rest,
    });
    return this.#show(this.pulls.at(-1));
  }

  say(login, body) {
    this.comments.push({ ...this.#made(login), body });
    return this.comments.at(-1);
  }

  react(login, content, comment) {
    this.reactions.push({ ...this.#made(login), content, on: comment ? `comments/${comment.id}` : "pull" });
  }

  /** Returns the inline comments, one for each finding. */
  review(login, { findings = [], commit = this.head, state = "COMMENTED", body = "", replyTo }) {
    const { created_at, ...made } = this.#made(login);
    this.reviews.push({ ...made, submitted_at: created_at, state, body, commit_id: commit });
    const place = { path: "lib/double.sh", line: 1, original_commit_id: commit, in_reply_to_id: replyTo };
    const comments = findings.map((body) => ({
      ...this.#made(login),
      ...place,
      body,
      pull_request_review_id: made.id,
    }));
    this.inline.push(...comments);
    return comments;
  }

  clear(commit = this.head) {
    this.say(BOT, `Codex Review: Didn’t find any major issues.\n\n**Reviewed commit:** \`${commit.slice(0, 10)}\``);
  }

  #made(login) {
    this.#clock += 1000;
    const created_at = new Date(this.#clock).toISOString().replace(".000", "");
    const id = ++this.#id;
    return {
      id,
      user: login && { login },
      created_at,
      html_url: `https://github.com/acme/widgets/pull/7#comment-${id}`,
    };
  }

  #show(pull) {
    const { from, branch } = pull;
    if (pull.state === "open" || !pull.sha) pull.sha = this.git(from, "rev-parse", `refs/heads/${branch}`);
    return { ...pull, head: { sha: pull.sha, ref: branch, repo: { full_name: from } } };
  }

  async #answer(incoming, response) {
    const url = new URL(incoming.url, `https://${incoming.headers.host}`);
    const sent = await text(incoming);
    const request = {
      line: `${incoming.method} ${url.pathname.replace(/^\/api(\/v3)?/, "")}`,
      url,
      body: sent && JSON.parse(sent),
    };
    this.hosts.add(url.host);
    this.requests.push(request.line);
    const { status = 200, headers, body } = await this.intercept(request, () => this.#route(request));
    const type = typeof body === "string" ? "text/plain" : "application/json; charset=utf-8";
    response.writeHead(status, { ...(body !== undefined && { "Content-Type": type }), ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }

  #route({ line, url, body }) {
    if (line === "POST /graphql") return { body: { data: this.#graphql(body) } };
    if (line.startsWith("GET /logs/")) return { body: this.logs[line.split("/").at(-1)] };
    const [, method, name, rest = ""] = /^(\w+) \/repos\/([^/]+\/[^/]+)\/?(.*)/.exec(line) ?? [];
    if (!this.repositories[name]) return NOT_FOUND;
    const pull = this.pulls.find(({ number }) => number === Number(rest.split("/")[1]));
    const query = url.searchParams;
    const list = (items, key) => page(url, items, key);
    const routes = {
      "GET ": () => ({ body: { full_name: name, default_branch: "main", ...this.repositories[name] } }),
      "GET pulls": () => {
        const from = this.pulls.filter((each) => `${each.from.split("/")[0]}:${each.branch}` === query.get("head"));
        return list(from.toReversed().map((each) => ({ ...this.#show(each), mergeable: undefined })));
      },
      "POST pulls": () => this.#create(name, body),
      "GET pulls/\\d+": () => ({ body: this.#show(pull) }),
      "PATCH pulls/\\d+": () => ({ body: this.#show(Object.assign(pull, body)) }),
      "PUT pulls/\\d+/merge": () => this.#merge(pull, body),
      "GET pulls/\\d+/reviews": () => list(this.reviews),
      "GET pulls/\\d+/comments": () => list(this.inline),
      "POST pulls/\\d+/comments/(\\d+)/replies": (id) => {
        if (!this.inline.some((each) => each.id === Number(id) && !each.in_reply_to_id)) return NOT_FOUND;
        return { status: 201, body: this.review(this.viewer, { findings: [body.body], replyTo: Number(id) })[0] };
      },
      "GET issues/\\d+/comments": () => list(this.comments),
      "POST issues/\\d+/comments": () => {
        const comment = this.say(this.viewer, body.body);
        if (body.body.includes("@codex")) this.bot(this.head, comment);
        return { status: 201, body: comment };
      },
      "GET issues/(?:\\d+|(comments/\\d+))/reactions": (subject = "pull") =>
        list(this.reactions.filter(({ on, content }) => on === subject && content === query.get("content"))),
      "GET collaborators/(.+)/permission": (login) =>
        ["admin", "write"].includes(this.permissions[this.viewer])
          ? { body: { permission: this.permissions[login] ?? "none" } }
          : { status: 403, body: { message: "Must have push access to view collaborator permission." } },
      "GET commits/(\\w+)/check-runs": (sha) => list(this.ci(sha).runs ?? [], "check_runs"),
      "GET commits/(\\w+)/status": (sha) => list(this.ci(sha).statuses ?? [], "statuses"),
      "GET actions/runs": () => list(this.ci(query.get("head_sha")).workflows ?? [], "workflow_runs"),
      "GET actions/jobs/(\\d+)/logs": (job) =>
        this.logs[job] ? { status: 302, headers: { Location: `/logs/${job}` } } : NOT_FOUND,
    };
    for (const [pattern, serve] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(`${method} ${rest}`);
      if (match) return serve(...match.slice(1));
    }
    return NOT_FOUND;
  }

  #create(name, { head, head_repo: from = name, base, title, body }) {
    const branch = head.split(":").at(-1);
    const taken = this.pulls.some((pull) => pull.state === "open" && pull.branch === branch);
    const message = taken ? `A pull request already exists for ${head}.` : body.length > 65_536 && "body is too long";
    if (message) return { status: 422, body: { message: "Validation Failed", errors: [{ message }] } };
    return { status: 201, body: this.open({ from, branch, base, title, body, into: name }) };
  }

  #merge(pull, { sha, merge_method }) {
    if (sha && sha !== this.#show(pull).head.sha)
      return { status: 409, body: { message: "Head branch was modified." } };
    Object.assign(pull, { state: "closed", merged_at: this.#made().created_at });
    this.merges.push(`${merge_method} ${sha}`);
    return { body: { merged: true, sha: pull.sha, message: "Pull Request successfully merged" } };
  }

  #graphql({ query, variables }) {
    if (query.includes("viewer")) return { viewer: { login: this.viewer } };
    const all = query.includes("reviewThreads")
      ? this.inline
          .filter((comment) => !comment.in_reply_to_id)
          .map(({ id }) => ({
            isResolved: false,
            isOutdated: false,
            ...this.threads[id],
            comments: { nodes: [{ fullDatabaseId: `${id}` }] },
          }))
      : this.reviews.map(({ user }) => ({
          author: user,
          authorCanPushToRepository: ["admin", "write"].includes(this.permissions[user.login]),
        }));
    const end = Number(variables.after) + PAGE;
    const pageInfo = { hasNextPage: end < all.length, endCursor: all.length > 0 ? `${end}` : null };
    return { repository: { pullRequest: { page: { nodes: all.slice(end - PAGE, end), pageInfo } } } };
  }
}

function page(url, all, key) {
  const number = Number(url.searchParams.get("page") ?? 1);
  const items = all.slice((number - 1) * PAGE, number * PAGE);
  const link = (rel, to) => {
    const address = new URL(url);
    address.searchParams.set("page", to);
    return `<${address}>; rel="${rel}"`;
  };
  const links = [number > 1 && link("prev", number - 1), number * PAGE < all.length && link("next", number + 1)].filter(
    Boolean,
  );
  return {
    headers: links.length > 0 ? { Link: links.join(", ") } : {},
    body: key ? { total_count: all.length, [key]: items } : items,
  };
}
