import { InvalidArgumentError } from "commander";
import { requireFolder } from "../client/folder.ts";
import { DURATION_FORMS, secondsOf } from "../contracts/duration.ts";
import type { Common } from "./print.ts";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function numberFrom(least: number, most: number, { whole = false } = {}): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? "whole " : ""}number from ${least} to ${most}.`);
  };
}

export function duration(text: string): number {
  const seconds = secondsOf(text);
  if (seconds === undefined) throw new InvalidArgumentError(`Give ${DURATION_FORMS}.`);
  return seconds;
}

export function nonEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

export function workingFolder({ cd }: Common): string {
  return requireFolder(cd ?? ".", "--cd");
}
