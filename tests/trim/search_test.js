// Planning and the search, against a made-up client whose quirks each test sets.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { candidatesIn } from "../../lib/trim/candidates.ts";
import { choicesOf } from "../../lib/trim/choices.ts";
import { planOf } from "../../lib/trim/plan.ts";
import { search } from "../../lib/trim/search.ts";
import { ownerName, parseOwner } from "../../lib/base/owner.ts";

function sampleOf(sizes) {
  const owners = Object.entries(sizes).filter(([, tokens]) => tokens).map((
    [name, tokens],
  ) => [name, { owner: parseOwner(name), tokens, text: "" }]);
  const tokens = Object.values(sizes).reduce((a, b) => a + b);
  return { tokens, basis: "counted", owners: new Map(owners) };
}

function historyOf(names, used = [], more = {}) {
  const owners = names.map((name) => ({
    owner: parseOwner(name),
    uses: name === "client" ? null : Number(used.includes(name)),
    sessions: 5,
    turns: 50,
    ...more[name],
  }));
  return { owners, uses: new Map(used.map((name) => [name, 1])) };
}

const choices = (keep = [], cut = []) =>
  choicesOf({
    apply: ["unused"],
    keep: keep.map(parseOwner),
    cut: cut.map(parseOwner),
  }, []);
const namesOf = (some) => some.map(({ owner }) => ownerName(owner));
const many = (kind, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${kind}:n${at}`, 100]),
  );

/** `quirk` changes the sizes that a trial sees, once the cuts are gone from them. */
async function found(sizes, quirk, used = []) {
  const sample = sampleOf(sizes);
  const plan = planOf(historyOf(Object.keys(sizes), used), choices(), {
    sample,
    servers: [],
    plugins: [],
    dependencies: [],
  });
  let trials = 1;
  const result = await search(sample, plan, (cuts) => {
    trials++;
    const left = {
      ...sizes,
      ...Object.fromEntries(namesOf(cuts).map((name) => [name, 0])),
    };
    return Promise.resolve(sampleOf({ ...left, ...quirk(left) }));
  });
  assert(trials < 12);
  return {
    ...result,
    trials,
    kept: result.verdicts.filter(({ status }) => status === "kept"),
  };
}

Deno.test("a candidate has enough evidence, no use, and is neither core nor kept", () => {
  const history = historyOf(
    [
      "client",
      "tool:Bash",
      "agent:general-purpose",
      "skill:used",
      "skill:new",
      "skill:brief",
      "mcp:user_dot",
      "skill:idle",
    ],
    ["skill:used"],
    { "skill:new": { sessions: 4 }, "skill:brief": { turns: 49 } },
  );
  assertEquals(
    namesOf(candidatesIn(history, choices(["mcp:user.dot"], ["tool:Bash"]))),
    ["skill:idle", "tool:Bash"],
  );
});

Deno.test("a plugin goes whole only if none of it is used, kept or at work uncalled", () => {
  const sizes = {
    "skill:shed:graft": 90,
    "agent:shed:mower": 80,
    "mcp:plugin_shed_saw": 70,
  };
  const plan = (used, wanted, uncalled, dependencies = []) =>
    planOf(historyOf(Object.keys(sizes), used), wanted, {
      sample: sampleOf(sizes),
      servers: [{ name: "plugin:shed:saw", status: "connected" }],
      plugins: [{ name: "shed", key: "shed@market", uncalled }],
      dependencies,
    }).cuts.map((cut) => cut.settings);
  const whole = [{ enabledPlugins: { "shed@market": false } }];
  const pieces = [
    { permissions: { deny: ["Agent(shed:mower)"] } },
    { deniedMcpServers: [{ serverName: "plugin:shed:saw" }] },
  ];
  assertEquals(plan([], choices()), whole);
  assertEquals(plan(["skill:shed:typed-only"], choices()), pieces);
  assertEquals(plan([], choices(["skill:shed:graft"])), pieces);
  assertEquals(plan([], choices(["plugin:shed@market"])), []);
  assertEquals(plan([], choices(), "hooks"), []);
  assertEquals(plan([], choices([], ["plugin:shed"]), "hooks"), whole);

  const needs = (
    name,
    plugin,
  ) => [{ owner: parseOwner(name), by: "a hook", where: "x", plugin }];
  const planWith = (...need) => plan([], choices(), undefined, needs(...need));
  assertEquals(planWith("mcp:plugin_shed_saw", "shed"), whole);
  for (
    const name of ["mcp:saw", "agent:Mower", "skill:shed:hidden", "plugin:shed"]
  ) {
    assertEquals(planWith(name, "other"), [], name);
  }
  assertEquals(
    plan(["skill:shed:graft"], choices(), undefined, needs("mcp:saw", "shed")),
    [pieces[0]],
  );
});

Deno.test("what the client or we need with no call is cut only if --cut names it", () => {
  const sizes = {
    "tool:ScheduleWakeup": 1400,
    "agent:statusline-setup": 150,
    "agent:claude": 99,
    "agent:Explore": 500,
    "agent:Plan": 500,
    "skill:claudetto-capture:tokens": 500,
    "agent:claude-code-guide": 100,
    "agent:mine": 20,
  };
  const cutWith = (...cut) =>
    namesOf(
      planOf(historyOf(Object.keys(sizes)), choices([], cut), {
        sample: sampleOf(sizes),
        servers: [],
        plugins: [{ name: "claudetto-capture", key: "claudetto-capture@ours" }],
        dependencies: [],
      }).cuts,
    ).sort();
  const always = ["agent:claude-code-guide", "agent:mine"];
  assertEquals(cutWith(), always);
  for (
    const name of [
      ...Object.keys(sizes).slice(0, 5),
      "plugin:claudetto-capture",
    ]
  ) {
    assertEquals(cutWith(name), [...always, name].sort());
  }
});

Deno.test("any one of 60 cuts that backfires with no clue in the text is found", async () => {
  const sizes = { client: 900, ...many("agent", 60) };
  for (const name of Object.keys(sizes).slice(1)) {
    const { kept, after } = await found(
      sizes,
      (left) => ({ client: left[name] ? 900 : 1400 }),
    );
    assertEquals([namesOf(kept), kept[0].tokens, after.tokens], [
      [name],
      -400,
      1000,
    ]);
  }
});

Deno.test("more backfires than trials can tell apart still give a measured result", async () => {
  const sizes = { ...many("agent", 60), ...many("memory", 3) };
  const { after, cuts } = await found(sizes, (left) => ({
    "memory:n0": left["agent:n3"] ? 100 : 9000,
    "memory:n1": left["agent:n31"] ? 100 : 8000,
    "memory:n2": left["agent:n58"] ? 100 : 7000,
  }), Object.keys(many("memory", 3)));
  assertEquals(after.tokens, 6300 - 100 * cuts.length);
});

Deno.test("a skill list that fills up again takes from its cuts' shares, or voids them", async () => {
  const sizes = { "skill:used": 10, "agent:idle": 100, ...many("skill", 10) };
  const refill = (most) => (left) => ({
    "skill:used": left["skill:n0"] ? 10 : 10 + most,
  });
  const partly = await found(sizes, refill(600), ["skill:used"]);
  assertEquals(partly.verdicts.map(({ tokens }) => tokens), [
    100,
    ...Array(10).fill(40),
  ]);
  const wholly = await found(sizes, refill(1000), ["skill:used"]);
  assertEquals([namesOf(wholly.cuts), wholly.trials], [["agent:idle"], 3]);
});

Deno.test("a cut's share is not raised by a backfire that it prevents", async () => {
  const sizes = { client: 900, "tool:Flow": 1000, "skill:flow-help": 60 };
  const { verdicts, after } = await found(sizes, (left) => ({
    client: left["tool:Flow"] ? 900 : 1100,
    "tool:Flow": left["tool:Flow"] && (left["skill:flow-help"] ? 1000 : 6000),
  }));
  assertEquals([verdicts.map(({ tokens }) => tokens), after.tokens], [
    [800, 60],
    1100,
  ]);
});

Deno.test("a cut that takes a used thing with it is dropped, and a hook's noise blames none", async () => {
  const sizes = {
    "skill:loop": 50,
    "hook:SessionStart": 10,
    ...many("tool", 4),
  };
  const { kept } = await found(
    sizes,
    (left) => ({
      "skill:loop": left["tool:n2"] && 50,
      "hook:SessionStart": 90,
    }),
    ["skill:loop", "hook:SessionStart"],
  );
  assertEquals(namesOf(kept), ["tool:n2"]);
  assertMatch(kept[0].reason, /takes away skill:loop/);
});
