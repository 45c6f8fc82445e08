/** General-purpose subagents that took their parent's dear model, priced as the client's Sonnet. */
import { CHEAPER_MODEL_BILL } from "../../limits.ts";
import { plural } from "../base/text.ts";
import { DEFAULT_AGENT } from "../claude_code/settings/switches.ts";
import { isCloudModel, sonnetOf } from "../claude_code/versions.ts";
import type { SessionFacts, TurnFacts } from "../ledger/facts.ts";
import { add, amountOf } from "../pricing/amount.ts";
import { costOf } from "../pricing/prices.ts";
import type { Evidence, Remedy, Rule } from "./rule.ts";
import { holdsInBadCase, noEvidence } from "./savings.ts";
import { changeIn, whereFollowed } from "./stopped.ts";

const GIVES_UP = "Their work may be worse.";

const BY_ALIAS: Remedy = {
  step: "Run subagents on Sonnet",
  settings: { env: { CLAUDE_CODE_SUBAGENT_MODEL: "sonnet" } },
  canApply: true,
  givesUp: GIVES_UP,
};

/** With a cloud provider, the alias `sonnet` can name an old model, or one that the account lacks. */
const BY_PROVIDERS_ID: Remedy = {
  step:
    "Run subagents on Sonnet: with Claude Code 2.1.251 or later, set CLAUDE_CODE_SUBAGENT_MODEL to your cloud provider's id for its latest Sonnet",
  givesUp: GIVES_UP,
};

export const subagentModel: Rule = {
  savingsIn(facts) {
    const { conversations } = facts;
    // The setting does not move Explore or Plan, nor a call that names its model.
    const movable = conversations
      .filter((one) => one.agent === DEFAULT_AGENT && !one.modelWasNamed)
      .flatMap(({ turns }) => turns);
    if (!movable.length) return [];
    const usual = replay(movable, facts, "usual");
    // On their parent's model they are cheap only for as long as it is.
    const isInherited = conversations.some(({ kind, turns }) =>
      kind === "main" && turns.some(({ model }) => model === movable[0].model)
    );
    if (!usual.cases && !isInherited) {
      return [{ ...noEvidence("usual"), isFollowed: true }];
    }
    const isCloud = movable.some(({ model, requestedModel }) =>
      isCloudModel(model) || isCloudModel(requestedModel)
    );
    return [
      { ...usual, isFollowed: usual.cases ? false : undefined },
      replay(movable, facts, "bad"),
      ...isCloud ? [noEvidence("cloud")] : [],
    ];
  },

  drafts(totals, history) {
    const [usual, bad, cloud] = ["usual", "bad", "cloud"].map((name) =>
      totals.find(({ option }) => option === name)
    );
    if (!usual || !bad || !holdsInBadCase(usual, bad)) return [];
    return [{
      owner: { kind: "agent", name: DEFAULT_AGENT },
      amount: usual.amount,
      saving: "replayed",
      evidence: `General-purpose subagents took ${
        plural(usual.cases, "turn")
      } on a dearer model.`,
      note:
        "The figure allows for extra turns on Sonnet. Your own agents that name no model move too.",
      remedy: cloud ? BY_PROVIDERS_ID : BY_ALIAS,
      change: changeIn(
        whereFollowed(history, usual),
        () => ({ name: "A cheaper model for subagents" }),
      ),
    }];
  },
};

/** Its `cases` are the turns on a dearer model. A turn on a cheaper one moves up, at a loss. */
function replay(
  turns: TurnFacts[],
  { client, ratesOn }: SessionFacts,
  option: keyof typeof CHEAPER_MODEL_BILL,
): Evidence {
  const [saving, sonnet] = [noEvidence(option), sonnetOf(client)];
  for (const turn of turns) {
    // What comes before the name can be a region, which has its price.
    const rates = ratesOn(turn.model.replace(/claude-.*|^$/, sonnet), turn);
    const paid = amountOf(turn.bill, turn.rates);
    if (!rates || !paid.cost) continue;
    let ratio = costOf(turn.bill, rates) / paid.cost;
    if (ratio < 1) {
      ratio *= CHEAPER_MODEL_BILL[option];
      saving.amount.tokens += paid.tokens;
      saving.cases++;
    }
    add(saving.amount, { ...paid, tokens: 0 }, 1 - ratio);
  }
  return saving;
}
