import { scriptedSuite } from "../support/suite.js";

export default scriptedSuite(import.meta.dirname);
