// A Vitest reporter. It leaves a file beside itself if an error was thrown outside any test, which no report of Vitest's tells.
import { writeFileSync } from "node:fs";

/** @typedef {{ task?: Task, tasks?: Task[], result?: { errors?: unknown[] } }} Task */

/** @type {(parent: Task) => boolean} */
const holdsFailedSuite = (parent) =>
  ((parent.task ?? parent).tasks ?? []).some((child) => child.tasks && (child.result?.errors?.length || holdsFailedSuite(child)));

/** @type {(files?: Task[], errors?: unknown[]) => void} */
const note = (files, errors) => {
  if (errors?.length || files?.some(holdsFailedSuite)) writeFileSync(new URL("unhandled", import.meta.url), "");
};

export default class {
  onFinished = note;
  onTestRunEnd = note;
}
