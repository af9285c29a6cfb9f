// What every page is made of. Preact escapes all text, and the page's policy allows no script and no request.
import type { ComponentChildren, VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Reason } from "../../contracts/decision.ts";
import { clock } from "../../system/figures.ts";
import { ends } from "../../system/text.ts";
import type { Tone } from "../timeline.ts";
import style from "./style.css?raw";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

const MAX_REASONS = 10;

type Parent<Props = object> = Props & { children?: ComponentChildren };

export function documentOf(title: string, body: VNode): string {
  return `<!doctype html>\n${renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        {/* Without one, a browser asks the server for its icon. */}
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <main>{body}</main>
      </body>
    </html>,
  )}\n`;
}

export function Badge({ tone = "plain", children }: Parent<{ tone?: Tone }>): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** Those with no value are left out. */
export function Facts({
  of,
  look = "facts",
}: {
  of: Record<string, ComponentChildren>;
  look?: "facts" | "pairs";
}): VNode {
  return (
    <dl class={look}>
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function listOf(items: readonly ComponentChildren[] = []): VNode | undefined {
  if (items.length === 0) return undefined;
  return (
    <ul>
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
}

export function Reasons({ of, bytes }: { of: Reason[]; bytes: number }): VNode {
  const shown = of.slice(0, MAX_REASONS);
  return (
    <>
      {shown.map(({ code, message }) => (
        <p class="said">
          <code class="aside">{code}</code> {ends(message, bytes)}
        </p>
      ))}
      {of.length > shown.length && <p class="aside">Cut: {of.length - shown.length} more.</p>}
    </>
  );
}

/** A card that opens by click or keyboard, with no script. */
export function Fold({ summary, open, children }: Parent<{ summary: ComponentChildren; open?: boolean }>): VNode {
  return (
    <details open={open}>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}

/** Takes the focus, so that the arrow keys scroll it. */
export function Scroller({ label, children }: Parent<{ label: string }>): VNode {
  return (
    <div class="scroller" role="group" aria-label={label} tabindex={0}>
      {children}
    </div>
  );
}

export function Output({ label, text }: { label: string; text: string }): VNode {
  return (
    <Scroller label={label}>
      <pre>{text}</pre>
    </Scroller>
  );
}

/** At phone width each row becomes a card, whose cells carry their own headings. */
export function Table({ head, rows }: { head: string[]; rows: ComponentChildren[][] }): VNode {
  return (
    <table class="card stacking">
      <thead>
        <tr>
          {head.map((name) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([first, ...cells]) => (
          <tr>
            <th scope="row">{first}</th>
            {cells.map((cell, index) => (
              <td data-heading={head[index + 1]}>{cell && <div>{cell}</div>}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function duration(seconds: number): string {
  return seconds < 10 ? `${seconds.toFixed(1)}s` : clock(seconds);
}
