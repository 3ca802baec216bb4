// Writes the dashboards and the recording rules into the folder named by the argument.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { fleet } from "./fleet";
import { gpu } from "./gpu";
import { recordingRules } from "./recording-rules";
import { workloads } from "./workloads";

const folder = process.argv[2];
if (folder === undefined) throw new Error("Usage: generate FOLDER");

for (const [name, dashboard] of Object.entries({ fleet, gpu, workloads })) {
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(dashboard, null, 2)}\n`);
}
writeFileSync(join(folder, "recording-rules.yml"), recordingRules());
