// The proxies that we are measured against, each saving what passes.
import { join } from "@std/path";
import { scratch, start, until, which } from "../support/process.js";
import { freePort } from "../support/sockets.js";

async function listening(port, command) {
  if (!which(command[0])) {
    throw new Error(
      `${command[0]} is not on PATH: apt-get install nginx-light mitmproxy`,
    );
  }
  const peer = start(command, { limitMs: 600_000 });
  // Asked by connecting: a trial bind could take the port from the peer.
  const answers = () =>
    Deno.connect({ port }).then(
      (socket) => socket.close() ?? true,
      () => false,
    );
  await until(answers, () => peer.stderr);
  return Object.assign(peer, { url: `http://127.0.0.1:${port}` });
}

export function nginx(upstream) {
  const port = freePort();
  const dir = scratch({
    "nginx.conf": `daemon off; master_process off; pid nginx.pid; events {}
      http {
        access_log off; sendfile on; keepalive_requests 100000;
        client_max_body_size 64m; client_body_buffer_size 4m; client_body_in_file_only on;
        ${
      ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) =>
        `${name}_temp_path ${name};`
      ).join(" ")
    }
        upstream api { server ${new URL(upstream.url).host}; keepalive 8; }
        server {
          listen 127.0.0.1:${port};
          location / { proxy_pass http://api; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off; }
        }
      }`,
  });
  return listening(port, [
    "nginx",
    "-e",
    "stderr",
    "-p",
    dir,
    "-c",
    "nginx.conf",
  ]);
}

export function mitmproxy(upstream) {
  const port = freePort();
  const dir = scratch({
    "stream.py":
      "def responseheaders(flow):\n    flow.response.stream = True\n",
  });
  const flags = [
    "-q",
    "--listen-host",
    "127.0.0.1",
    "-p",
    `${port}`,
    "-s",
    join(dir, "stream.py"),
    "-w",
    join(dir, "flows"),
  ];
  return listening(port, [
    "mitmdump",
    "--mode",
    `reverse:${upstream.url}`,
    ...flags,
  ]);
}
