// The tool list is in every request of the manager's, so it says each thing once and leaves limits to the errors.
import type { Tool as Listed } from "@modelcontextprotocol/server";
import * as z from "zod";
import { validate } from "../contracts/validate.ts";
import { UserError } from "../system/errors.ts";
import { TOOLS, type Tool } from "./tools.ts";

const KEPT = ["type", "enum", "items", "description"];

export function listTools(): Listed[] {
  const said = new Set<string>();
  const brief = ([name, schema]: [string, unknown]): [string, object] => {
    const { description, ...rest } = JSON.parse(JSON.stringify(schema, KEPT));
    if (!description || said.has(description)) return [name, rest];
    said.add(description);
    return [name, { ...rest, description }];
  };
  return Object.entries<Tool>(TOOLS).map(([name, tool]) => {
    const { properties = {}, required } = z.toJSONSchema(schemaOf(tool), { io: "input" });
    return {
      name,
      description: tool.description,
      inputSchema: { type: "object", properties: Object.fromEntries(Object.entries(properties).map(brief)), required },
      ...(tool.readOnly && { annotations: { readOnlyHint: true } }),
    } as Listed;
  });
}

/** The call's arguments under the request's names. An unknown one is refused, since it may be a bound that was meant. */
export function readArguments(tool: Tool, given: Record<string, unknown> = {}): Record<string, unknown> {
  const schema = schemaOf(tool);
  // Models write an empty value for an argument that they leave out, and one item for a list of one.
  const entries = Object.entries(given)
    .filter(([, value]) => !["null", '""', "[]"].includes(JSON.stringify(value)))
    .map(([key, value]) => {
      const name = snakeCase(key);
      return [name, typeof value === "string" && isList(schema.shape[name]) ? [value] : value];
    });
  const named = Object.fromEntries(entries);
  const twice = Object.keys(named).length < entries.length && { ok: false as const, problem: "one is given twice" };
  const parsed = twice || validate(schema, named);
  if (!parsed.ok) {
    const names = Object.keys(schema.shape).join(", ");
    throw new UserError(`The arguments cannot be used: ${parsed.problem}.`, `This tool takes ${names}.`);
  }
  const fields = Object.keys(tool.fields).filter((field) => snakeCase(field) in parsed.value);
  return Object.fromEntries(
    fields.map((field) => [field === tool.text ? "text" : field, parsed.value[snakeCase(field)]]),
  );
}

function schemaOf({ fields }: Tool): z.ZodObject<Tool["fields"]> {
  return z.strictObject(Object.fromEntries(Object.entries(fields).map(([name, field]) => [snakeCase(name), field])));
}

function isList(field: z.ZodType | undefined): boolean {
  return field instanceof z.ZodOptional && field.unwrap() instanceof z.ZodArray;
}

function snakeCase(name: string): string {
  return name
    .replace(/(?<=[a-z])[A-Z]/g, "_$&")
    .replaceAll("-", "_")
    .toLowerCase();
}
