// migration_reviewer, a profile in AssemblyScript. It uses no SDK: only the ABI, which is JSON over WASI.
//
//   asc profile.ts --outFile migration_reviewer.wasm --optimize --runtime stub --use abort=

import { parse, quote, Value } from "./json";
import { readStdin, writeStdout } from "./wasi";

const description = `{
  "id": "migration_reviewer",
  "version": "1.0.0",
  "display_name": "Migration Reviewer",
  "focus": "SQL migrations that lose data or break the running release",
  "checklist": "For each statement, ask what it locks, what it deletes for good, and whether the release that is still running can work with its result. Do not flag changes to a table that the same migration creates.",
  "paths": ["*.sql", "!*.down.sql"]
}`;

function check(files: Value[]): string[] {
  const signals: string[] = [];
  for (let f = 0; f < files.length; f++) {
    const hunks = files[f].get("hunks").items;
    for (let h = 0; h < hunks.length; h++) {
      checkHunk(files[f].get("path").text, hunks[h], signals);
    }
  }
  return signals;
}

function checkHunk(path: string, hunk: Value, signals: string[]): void {
  const lines = hunk.get("text").text.split("\n");
  let lineNumber = i32.parse(hunk.get("new_start").text);
  for (let i = 0; i < lines.length; i++) {
    if (lines[i].startsWith("+") && dropsData(lines[i].slice(1))) {
      signals.push(`{"rule_id": "migration_reviewer/drop", "path": ${quote(path)}, "line": ${lineNumber},
        "message": "This deletes data for good; ship it only once no running release reads it."}`);
    }
    if (!lines[i].startsWith("-")) lineNumber++;
  }
}

function dropsData(line: string): bool {
  const comment = line.indexOf("--");
  const code = (comment < 0 ? line : line.slice(0, comment)).toUpperCase();
  return code.includes("DROP TABLE ") || code.includes("DROP COLUMN ");
}

export function _start(): void {
  const request = parse(readStdin());
  const op = request.get("op").text;
  if (op == "describe") {
    writeStdout(`{"abi": 1, "profiles": [${description}]}`);
  } else if (op == "check") {
    writeStdout(`{"signals": [${check(request.get("files").items).join(",")}]}`);
  } else if (op == "validate") {
    writeStdout(`{"diagnostics": []}`);
  } else {
    unreachable();
  }
}
