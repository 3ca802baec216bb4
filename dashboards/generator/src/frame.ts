// What the dashboards have in common: identity, time range and the links between them.

/* eslint-disable @typescript-eslint/no-deprecated -- The SDK prefers schema v2, which older Grafanas cannot import. */

import { Builder } from "@grafana/grafana-foundation-sdk/cog";
import {
  AnnotationQuery,
  Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  Panel,
  RowBuilder,
  VariableModel,
} from "@grafana/grafana-foundation-sdk/dashboard";

const TITLES = { fleet: "Fleet", gpu: "GPU", workloads: "Workloads" };
type Name = keyof typeof TITLES;

const uid = (name: Name) => `intel-gpu-${name}`;
const url = (name: Name) => `/d/${uid(name)}?\${datasource:queryparam}`;

function linkTo(name: Name): DashboardLinkBuilder {
  const link = new DashboardLinkBuilder(TITLES[name]).type(DashboardLinkType.Link).icon("dashboard").keepTime(true);
  // Only Workloads inherits the selection: Fleet is the way back out, and GPU cannot show "All".
  return link.url(name === "workloads" ? `${url(name)}&\${instance:queryparam}&\${gpu:queryparam}` : url(name));
}

/** From a table row that has `instance` and `gpu` columns. */
export function linkFromRowTo(name: Name): { title: string; url: string } {
  const row = "var-instance=${__data.fields.instance:percentencode}&var-gpu=${__data.fields.gpu:percentencode}";
  return { title: `Open in ${TITLES[name]}`, url: `${url(name)}&${row}&\${__url_time_range}` };
}

interface Contents {
  name: Name;
  question: string;
  variables: Builder<VariableModel>[];
  annotations?: Builder<AnnotationQuery>[];
  /** Panels by heading. They fill the page from left to right. */
  sections: Record<string, Builder<Panel>[]>;
}

export function frame({ name, question, variables, annotations = [], sections }: Contents): Dashboard {
  const others = (Object.keys(TITLES) as Name[]).filter((other) => other !== name);
  const builder = new DashboardBuilder(`Intel GPUs: ${TITLES[name]}`)
    .uid(uid(name))
    .description(question)
    .tags(["intel-gpu"])
    .time({ from: "now-1h", to: "now" })
    .refresh("1m")
    .tooltip(DashboardCursorSync.Crosshair)
    .links(others.map(linkTo))
    .variables(variables)
    .annotations(annotations);
  for (const [heading, panels] of Object.entries(sections)) {
    builder.withRow(new RowBuilder(heading));
    for (const panel of panels) builder.withPanel(panel);
  }

  // The SDK leaves panels without ids, which Grafana needs for links to a single panel.
  const dashboard = builder.build();
  return { ...dashboard, panels: dashboard.panels?.map((panel, index) => ({ ...panel, id: index + 1 })) };
}
