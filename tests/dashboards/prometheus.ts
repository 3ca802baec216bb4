// A real Prometheus with our rules loaded, and a client for it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { DASHBOARDS } from "./paths";
import { Servers } from "./servers";

export type Labels = Record<string, string>;

export interface Series {
  labels: Labels;
  values: number[];
}

interface Rule {
  name: string;
  health: string;
  evaluationTime: number;
}

interface Result {
  result: { metric: Labels; value?: [number, string]; values?: [number, string][] }[];
}

export class Prometheus {
  private constructor(readonly address: string) {}

  static async start(
    servers: Servers,
    interval: string,
    targets: { address: string; labels: Labels }[],
  ): Promise<Prometheus> {
    const config = {
      global: { scrape_interval: interval, evaluation_interval: interval },
      rule_files: [join(DASHBOARDS, "*.yml")],
      scrape_configs: [
        { job_name: "gpus", static_configs: targets.map(({ address, labels }) => ({ targets: [address], labels })) },
      ],
    };
    const file = join(servers.folder, "prometheus.yml");
    writeFileSync(file, JSON.stringify(config));
    const flags = [`--config.file=${file}`, `--storage.tsdb.path=${join(servers.folder, "data")}`, "--log.level=error"];
    return new Prometheus(await servers.start("prometheus", flags));
  }

  /** Times are Unix seconds. */
  async instant(query: string, time = Date.now() / 1000): Promise<Series[]> {
    return toSeries(await this.get<Result>("query", { query, time }));
  }

  async range(query: string, start: number, end: number, step: number): Promise<Series[]> {
    return toSeries(await this.get<Result>("query_range", { query, start, end, step }));
  }

  labelValues(selector: string, label: string): Promise<string[]> {
    return this.get(`label/${label}/values`, { "match[]": selector });
  }

  async rules(): Promise<Rule[]> {
    const { groups } = await this.get<{ groups: { rules: Rule[] }[] }>("rules", {});
    return groups.flatMap(({ rules }) => rules);
  }

  private async get<Data>(path: string, parameters: Record<string, string | number>): Promise<Data> {
    const url = new URL(`http://${this.address}/api/v1/${path}`);
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, String(value));
    const { data, error } = (await (await fetch(url)).json()) as { data: Data; error?: string };
    if (error !== undefined) throw new Error(`${error} in ${JSON.stringify(parameters)}`);
    return data;
  }
}

function toSeries({ result }: Result): Series[] {
  return result.map(({ metric, value, values = [] }) => ({
    labels: metric,
    values: (value ? [value] : values).map(([, text]) => Number(text)),
  }));
}
