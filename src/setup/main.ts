// The entry point of dist/setup.cjs.
export { doctor } from "./doctor/doctor.ts";
export { init } from "./init.ts";
export { setup } from "./setup.ts";
