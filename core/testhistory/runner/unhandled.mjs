// A Vitest reporter. It leaves a file beside itself if an error was thrown outside any test, which no report of Vitest's tells.
import { writeFileSync } from "node:fs";

/** @type {(files: unknown, errors?: unknown[]) => void} */
const note = (_, errors) => {
  if (errors?.length) writeFileSync(new URL("unhandled", import.meta.url), "");
};

export default class {
  onFinished = note;
  onTestRunEnd = note;
}
