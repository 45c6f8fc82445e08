import { loggingProject, workOnLogs } from "../support/rereading.js";
import { historyOf } from "../support/transcripts.js";
import { judge, show } from "./figures.js";

/** With the default window, this grows to about 350,000 tokens and never compacts. */
const WORK = Array(130).fill(1);

/** What the `compaction` finding says that its window saves, against running the client with that window. */
export async function compaction() {
  const setup = loggingProject();
  const before = await workOnLogs(setup, { work: WORK });
  const { finding } = await historyOf(setup.projects, "--since", "1d");
  const { settings, cost_usd } = finding.find(({ kind }) =>
    kind === "compaction"
  );
  const usual = await workOnLogs(setup, { work: WORK, settings });
  const bad = await workOnLogs(setup, {
    work: WORK,
    settings,
    again: [3, 3, 2],
  });
  show("largest prompt", before.largest, "tokens");
  show("window advised", settings.autoCompactWindow, "tokens");
  show("compactions with it", usual.compactions);
  show("saving predicted", cost_usd, "dollars");
  show("saved", before.cost - usual.cost, "dollars");
  show(
    "saved when reading twice as much again",
    before.cost - bad.cost,
    "dollars",
  );
  judge(
    "real saving off the predicted one by",
    Math.abs((before.cost - usual.cost) / cost_usd - 1),
    0.25,
  );
  judge(
    "bill when reading twice as much / bill before",
    bad.cost / before.cost,
    1,
  );
}
