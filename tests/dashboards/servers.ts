// Starts real programs on loopback, and stops them again.

import { ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export async function waitUntil(what: string, condition: () => Promise<boolean>, seconds = 60): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s for ${what}`);
    await sleep(250);
  }
}

async function freeAddress(): Promise<string> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return `127.0.0.1:${port}`;
}

export class Servers {
  readonly folder = mkdtempSync(join(tmpdir(), "dashboards-"));
  private readonly children: ChildProcess[] = [];

  /** Returns its address once it is ready. The exporter and Prometheus share the flag and the path. */
  async start(program: string, flags: string[]): Promise<string> {
    const address = await freeAddress();
    const child = spawn(program, [`--web.listen-address=${address}`, ...flags], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    await once(child, "spawn");
    this.children.push(child);
    await waitUntil(`${program} to be ready`, async () => {
      if (!isRunning(child)) throw new Error(`${program} ended at its start`);
      const response = await fetch(`http://${address}/-/ready`).catch(() => undefined);
      await response?.arrayBuffer();
      return response?.ok === true;
    });
    return address;
  }

  async stop(): Promise<void> {
    await Promise.all(
      this.children.filter(isRunning).map((child) => {
        child.kill();
        return once(child, "exit");
      }),
    );
    rmSync(this.folder, { recursive: true });
  }
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}
