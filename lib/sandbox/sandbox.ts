/** The main thread's side of the sandbox: starting a job with only its own grants. */
import { Failure } from "../base/exit.ts";
import {
  type GrantName,
  type Grants,
  isGranted,
  keepOnly,
  need,
} from "./grants.ts";
import { type JobTable, type Notice, type Order, runJob } from "./link.ts";

type TypeOf<Notices> = Notices extends { type: infer Type } ? Type : never;

/** A job under way. `Own` is the notices that only it sends. */
export interface Job<Own = never> {
  order(order: Order): void;
  /** Calls back for each notice of a type. */
  on<Type extends TypeOf<Notice | Own>>(
    type: Type,
    listener: (notice: Extract<Notice | Own, { type: Type }>) => void,
  ): void;
  /** The next notice of a type. Rejects if the job fails first. */
  next<Type extends TypeOf<Notice | Own>>(
    type: Type,
  ): Promise<Extract<Notice | Own, { type: Type }>>;
  /** Ends its thread at once, if it has one, and so frees its memory. */
  stop(): void;
  /** Rejects if the job fails, and never resolves. */
  failure: Promise<never>;
}

/** The jobs of a program, and the module that passes a worker's message to `runJob`. */
export interface Program {
  jobs: JobTable;
  worker: URL;
}

/**
 * Only a worker can be given part of a grant, and starting one needs read on our
 * source. Without that, jobs run in this thread, under the grants that the user gave.
 */
const inWorkers = isGranted("read", new URL("../..", import.meta.url));

/** Starts a job that can do no more than the grants given. */
export function confine(
  program: Program,
  name: string,
  options: object,
  { net, read = [], write = [] }: Grants,
): Job {
  if (net.length) need("net", ...net);
  if (read.length) need("read", ...read);
  if (write.length) need("write", ...write);
  const { port1, port2: port } = new MessageChannel();
  const failure = Promise.withResolvers<never>();
  failure.promise.catch(() => {});
  const fail = (text: string) => failure.reject(new Failure(text));

  let worker: Worker | undefined;
  if (inWorkers) {
    // An empty list would mean no limit, and a grant left out means none.
    const only = (list: string[]) => list.length > 0 && list;
    const permissions = {
      net: only(net),
      read: only(read),
      write: only(write),
    };
    worker = new Worker(program.worker, {
      type: "module",
      deno: { permissions },
    });
    worker.onerror = (event) => {
      event.preventDefault();
      fail(`the ${name} thread failed: ${event.message}`);
    };
    const ports = Object.values(options).filter((value) =>
      value instanceof MessagePort
    );
    worker.postMessage({ name, options, port }, [port, ...ports]);
  } else runJob(program.jobs, { name, options, port });

  const job: Job = {
    order: (order) => port1.postMessage(order),
    on: (type, listener) =>
      port1.addEventListener("message", ({ data }) => {
        if (data.type === type) listener(data);
      }),
    next: (type) =>
      new Promise((resolve, reject) => {
        job.on(type, resolve);
        job.failure.catch(reject);
      }),
    stop: () => worker?.terminate(),
    failure: failure.promise,
  };
  job.on("failed", ({ text }) => fail(text));
  port1.start();
  return job;
}

/**
 * Gives up the main thread's grants, except those that jobs running in it need.
 * Returns those of them that are left with no limit.
 */
export function narrowMainThread(needed: GrantName[]): GrantName[] {
  keepOnly(...(inWorkers ? [] : needed));
  return needed.filter((name) => isGranted(name));
}
