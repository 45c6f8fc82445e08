import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import { connect } from "node:net";
import { launchClaude } from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { run, scratch, which } from "../support/process.js";
import { onlyIf } from "../support/programs.js";
import { startProxy } from "../support/proxy.js";
import { request } from "../support/requests.js";
import { rawServer } from "../support/sockets.js";

// The `openssl` of macOS is LibreSSL, whose `req` cannot sign for an authority.
const version = which("openssl") && (await run(["openssl", "version"])).stdout;
const { ignore } = onlyIf(/^OpenSSL [3-9]/.test(version));

/** A certificate for 127.0.0.1, from an authority made for the occasion. */
async function certified() {
  const cwd = scratch();
  const make = (name, more) =>
    run(
      `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`
        .trim().split(" "),
      { cwd },
    );
  await make("ca", "");
  await make(
    "api",
    "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
  );
  const [cert, key] = ["api.pem", "api.key"].map((name) =>
    Deno.readTextFileSync(join(cwd, name))
  );
  return { authority: join(cwd, "ca.pem"), tls: { cert, key } };
}

Deno.test("requests and counts go through HTTPS_PROXY and trust DENO_CERT", {
  ignore,
}, async () => {
  const { authority, tls } = await certified();
  using fake = fakeApi({ tls });
  const asked = [];
  let carried = 0;
  using tunnel = await rawServer((socket, head) => {
    asked.push(head.split(" HTTP")[0]);
    const onward = connect(fake.port, "127.0.0.1").on("error", () => {});
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.on("data", (data) => carried += data.length).on(
      "close",
      () => onward.destroy(),
    ).pipe(onward).pipe(socket);
  });
  const { stdout, report } = await launchClaude(fake, [], [], {
    env: { HTTPS_PROXY: tunnel.url, DENO_CERT: authority },
  });
  assertStringIncludes(stdout, ANSWER);
  assertEquals(report.summary.error, null);
  assertEquals(new Set(asked), new Set([`CONNECT 127.0.0.1:${fake.port}`]));
  assert(
    carried > fake.calls.reduce((sum, call) => sum + call.bytes.length, 0),
  );
});

Deno.test("an untrusted certificate gives an error that names the way out", {
  ignore,
}, async () => {
  using fake = fakeApi({ tls: (await certified()).tls });
  await using proxy = await startProxy(fake);
  const { status, text } = await proxy.post(request());
  assertEquals(status, 502);
  for (const said of [text, (await proxy.stop()).stderr]) {
    assertMatch(said, /certificate.*DENO_CERT/);
  }
});
