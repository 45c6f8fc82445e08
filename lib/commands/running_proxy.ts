import { PROGRESS_MS, STOP_MS } from "../../limits.ts";
import { plural } from "../base/text.ts";
import { runName } from "../runs/run_files.ts";
import { requestTable } from "../terminal/request_table.ts";
import type { Report } from "../sizing/report.ts";
import type { CaptureArgs } from "../cli/args.ts";
import {
  checkNoLoop,
  chooseFolder,
  chooseUpstream,
  claimFolder,
} from "../cli/places.ts";
import { dropPermissions, startJob } from "./start_job.ts";
import { print, progress, tell } from "../cli/terminal.ts";

export interface Outcome {
  /** Requests to `/v1/messages`, and how many of them are on disk. */
  seen: number;
  saved: number;
  /** The last report that was printed. */
  report?: Report;
}

/** A proxy that listens, but answers nothing before `open`. */
export interface RunningProxy {
  url: string;
  upstream: string;
  out: string;
  /** Gives up the main thread's grants, then lets requests in. */
  open(): void;
  /** Stops listening. Saving and sizing go on until `outcome` resolves. */
  close(): void;
  /** Cuts the sizing short, if it has not ended within `STOP_MS`. */
  hurry(): void;
  outcome: Promise<Outcome>;
}

const NOT_IN_A_DRY_RUN =
  "A dry run has no memory that loads only for some paths: a rule with `paths:`,\n" +
  "or a subfolder's CLAUDE.md.";

/** Starts the server and the recorder, each with only its own grants. */
export async function startProxy(args: CaptureArgs): Promise<RunningProxy> {
  const { passHeaders, dryRun, sizes, port, pack } = args;
  const upstream = chooseUpstream(args.upstream);
  checkNoLoop(upstream, port);
  const out = chooseFolder(args.out);
  if (args.out === undefined) claimFolder(out);
  const run = runName(new Date(), crypto.randomUUID().slice(0, 8));
  const { port1, port2 } = new MessageChannel();

  const server = startJob(
    "serve",
    { upstream, passHeaders, dryRun, port, traffic: port1 },
    { net: [`127.0.0.1:${port}`, upstream.address] },
  );
  const recorder = startJob(
    "record",
    { upstream, passHeaders, dryRun, sizes, out, run, pack, traffic: port2 },
    { net: sizes === "none" ? [] : [upstream.address], write: [out] },
  );
  const [listening] = await Promise.all([
    server.next("ready"),
    recorder.next("ready"),
  ]);
  checkNoLoop(upstream, listening.port!);

  let report: Report | undefined;
  let counting: { done: number; total: number } | undefined;
  let queued = 0;
  let progressTimer: ReturnType<typeof setTimeout> | undefined;
  recorder.on("queued", ({ requests }) => {
    queued = requests;
    if (!queued) counting = undefined;
  });
  recorder.on("progress", (notice) => counting = notice);
  recorder.on("sized", ({ sizing }) => {
    counting = undefined;
    print(requestTable(sizing.report));
    if (dryRun && !report) tell(NOT_IN_A_DRY_RUN);
    report = sizing.report;
  });
  const done = recorder.next("done");
  done.catch(() => server.order("abort"));

  function tellProgress(): void {
    const parts = counting
      ? `, and ${counting.done} of ${counting.total} parts of the first are done`
      : "";
    if (queued) {
      tell(
        `still counting: ${
          plural(queued, "request")
        } to go${parts}. Ctrl-C cuts it short`,
      );
    }
    progressTimer = setTimeout(tellProgress, PROGRESS_MS.next);
  }

  return {
    url: `http://127.0.0.1:${listening.port}`,
    upstream: upstream.base,
    out,
    open() {
      dropPermissions("net", "write");
      server.order("open");
    },
    close() {
      if (counting) progress(counting.done, counting.total);
      progressTimer ??= setTimeout(tellProgress, PROGRESS_MS.first);
      done.catch(() => {}).then(() => clearTimeout(progressTimer));
      server.order("close");
    },
    hurry() {
      if (queued) {
        tell(`finishing the sizing, for ${STOP_MS / 1000} s at most`);
      }
      setTimeout(() => recorder.order("abort"), STOP_MS);
    },
    outcome: Promise.race([done, server.failure])
      .then(({ seen, saved }) => ({ seen, saved, report })),
  };
}
