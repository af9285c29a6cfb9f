// The bundle behind `csa lane` and `csa loop`. They work in the caller's own process, where hooks and Ctrl-C reach them.
export * as lane from "./lane.ts";
export * as loop from "./loop.ts";
