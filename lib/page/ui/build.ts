/**
 * Makes `bundle.json`, or with `--check` fails if it is stale. It is JSON since
 * under `node_modules` a worker needs a read grant to import a file as text.
 */
import { fromFileUrl } from "@std/path";

const pathOf = (name: string): string =>
  fromFileUrl(new URL(name, import.meta.url));

function bundleOf(name: string): string {
  const { success, stdout } = new Deno.Command(Deno.execPath(), {
    args: ["bundle", "-q", "--minify", "--platform", "browser", pathOf(name)],
    stderr: "inherit",
  }).outputSync();
  if (!success) Deno.exit(1);
  return new TextDecoder().decode(stdout);
}

const bundle = JSON.stringify({
  script: bundleOf("main.tsx"),
  style: bundleOf("style.css"),
});
if (!Deno.args.includes("--check")) {
  Deno.writeTextFileSync(pathOf("bundle.json"), bundle);
} else if (Deno.readTextFileSync(pathOf("bundle.json")) !== bundle) {
  console.error("The page's bundle is stale. Run: deno task page");
  Deno.exit(1);
}
