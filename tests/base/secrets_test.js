import { assertEquals } from "@std/assert";
import { maskSecrets, maskStart } from "../../lib/base/secrets.ts";
import { SECRETS, TELLTALE } from "../support/secrets.js";

const shows = (text) => text.toLowerCase().includes(TELLTALE.toLowerCase());

Deno.test("each kind of secret is masked, also inside JSON, and only once", () => {
  for (const [text, masked] of Object.values(SECRETS)) {
    const line = (middle) => `run\n${middle} and go on`;
    assertEquals(maskSecrets(line(text)), line(masked));
    assertEquals(
      maskSecrets(JSON.stringify(line(text))),
      JSON.stringify(line(masked)),
    );
    assertEquals(maskSecrets(masked), masked);
  }
});

/** In each case, the secret is between `«` and `»`. */
function assertMasks(cases) {
  const wrong = cases.flatMap((marked) => {
    const text = marked.replace(/[«»]/g, "");
    const masked = marked.replace(/«.*?»/gs, "[redacted]");
    return [
      [text, masked],
      [masked, masked],
      [`a\r\n${text}\r\nb`, `a\r\n${masked}\r\nb`],
      [text, masked].map((one) => one.replace(/^/gm, "    12\t")),
      [text, masked].map((one) => JSON.stringify({ text: one, more: "b" })),
    ].filter(([text, masked]) => maskSecrets(text) !== masked)
      .map(([text]) => `${text} => ${maskSecrets(text)}`);
  });
  assertEquals(wrong, []);
}

Deno.test("a secret word counts anywhere in a name", () => {
  assertMasks([
    "SECRET_KEY_BASE=«orchard»",
    "JWT_SECRET_PROD=«orchard»",
    "AZURE_OPENAI_KEY=«orchard»",
    "GITHUB_TOKEN_2=«orchard»",
    "DB_PASS_STAGING=«orchard»",
    "MYSQL_PWD=«orchard»",
    "SECRETKEY=«orchard»",
    "jwt.secret.prod=«orchard»",
    "//registry.example/:_authToken=«orchard»",
    'const stripeSecretLive = "«orchard»";',
    'openaiKey: "«Zq7Xw3Kv9Jm5»",',
    '{"auth": "«Zq7Xw3Kv9Jm5=»"}',
    "Ocp-Apim-Subscription-Key: «Zq7Xw3Kv9Jm5»",
    "Name=a;AccountKey=«ab+/cd==»;Suffix=b",
    "https://a.example/f?sv=1&sig=«Zq7Xw3Kv9%2B»&b=c",
  ]);
});

Deno.test("a value is masked to its real end", () => {
  assertMasks([
    "DB_PASSWORD=«pe(ar&pl;um,fig» npm start",
    "DB_PASSWORD=«(pear)plum»",
    "DB_PASSWORD=«*pe'ar\\x»",
    "DB_PASSWORD=«$2b$10$pear»",
    "DB_PASSWORD=«1234»",
    "password=«pear(plum)»",
    "run password=«pe(ar)plum&fig» now",
    "export TOKEN=«orchard»; ls",
    "export TOKEN=«orchard»&& ls",
    "(TOKEN=«orchard»)",
    'docker run -e "DB_PASSWORD=«pe&ar»" app',
    "Server=db;Password=«pear plum(&»;Port=1",
    "Pwd=«pe&ar»;User Id=me",
    "https://a.example/?access_token=«orchard»&page=2",
    `password = "«it's \\"a\\" pear»" # mine`,
    `password = '«say "pear"»'`,
    "password: '«it''s a pear»'",
    'password = "«(pear»"',
    'password = "«%pear{»"',
    'password = "«)pear»"',
    `api_key = "«${"long".repeat(200)}»"`,
    `API_KEY=«${"long".repeat(200)}»`,
    'secret = """«pear\nplum»"""',
    "password: «pear plum fig» # mine",
    "password: «p(e&ar»",
    "client_secret: «a9.Zq7Xw3Kv9»",
    "TOKEN=«#pear»",
    'curl -H "X-Api-Key: «cGVhcnM12=»" a.example',
    'api_keys = ["«Zq7Xw3Kv9", "Jm5Hp2Rt8»"]',
    "pg://app:«pe(a&r'#»@db/shop",
    "pg://app:«pe/ar»@db/shop",
  ]);
});

Deno.test("each usual way to assign is followed", () => {
  assertMasks([
    'password          = "«pear»"',
    'password\t=\t"«pear»"',
    'const apiKey: string = "«pear»";',
    'api_key: Optional[str] = "«pear»"',
    'const API_KEY: &\'static str = "«pear»";',
    'var apiKey string = "«pear»"',
    "apiKey := `«pear»`",
    'char password[] = "«pear»";',
    'SECRET_KEY = b"«pear»"',
    'os.environ["API_KEY"] = "«pear»"',
    "$config['password'] = '«pear»';",
    "'password' => '«pear»',",
    '$env:API_KEY = "«pear»"',
    "API_TOKEN ?= «pear»",
    'const apiKey =\n  "«pear»";',
    "db:\n  password: «word»\n  user: me",
    "- token: «word»",
    "  POSTGRES_PASSWORD: «postgres»",
    "aws_secret_access_key = «pear/plum»",
    "password = «word»",
    "[db]\n\tpassword = «word»",
    'token = Secret("«Zq7Xw3Kv9»")',
    "log in with password: «word» and go on",
    "**Password:** «pear12»",
    "- name: DB_PASSWORD\n  value: «pear»",
    '{"name": "API_TOKEN", "value": "«pear»"}',
    '<add key="ApiKey" value="«pear»" />',
    "<password>«pear plum»</password>",
    "${DB_PASSWORD:-«pear»}",
    'process.env.JWT_SECRET || "«pear»"',
    'os.getenv("API_KEY", "«pear»")',
    "define('DB_PASSWORD', '«pear»');",
    'user.setPassword("«pear»")',
    'if (password === "«pear»") {',
    'connect(user="me", password="«pear»")',
    "ENV API_TOKEN «pear»",
    '#define WIFI_PASSWORD "«pear»"',
    "aws configure set aws_secret_access_key «Zq7Xw3Kv»",
    "CREATE USER me WITH PASSWORD '«pear»';",
    "CREATE USER me IDENTIFIED BY '«pear»';",
  ]);
  assertEquals(
    maskSecrets("  password: |\n    pear\n    plum\n  user: me"),
    "  password: |\n    [redacted]\n  user: me",
  );
});

Deno.test("the usual programs have their password masked", () => {
  assertMasks([
    "mysql -u root -p«pear» shop",
    "mysqldump -e 'a; b' -p'«pear plum»' shop",
    "docker exec db mariadb -p«pe(a&r» && mkdir -pv a",
    "mysql --password=«pear»",
    "curl -s \\\n  -H 'A: b' \\\n  -u me:«pear» \\\n  https://a.example",
    "curl.exe `\n  --user 'me:«pear plum»'",
    `curl https://a.example/${"a".repeat(300)} -sSu me:«pear»`,
    "curl --user=me:«pear»",
    "http -a me:«pear» a.example",
    "wget --http-password «pear» a.example",
    "sshpass -p «pear» ssh -p 22 host",
    "redis-cli -h db -a «pear» ping",
    "mongosh -u me -p «pear»",
    "docker login -u me -p «pear»",
    "echo «pear» | docker login -u me --password-stdin",
    "echo '«pear»' | sudo -S ls",
    "sqlcmd -U sa -P '«pear»'",
    "ldapsearch -D me -w «pear»",
    "unzip -P «pear» a.zip",
    "openssl rsa -passin pass:«pear»",
    "keytool -list -storepass «pear»",
    "smbclient -U me%«pear» //host/a",
    "htpasswd -bc users me «pear»",
    "gh secret set DEPLOY --body «pear»",
    'ConvertTo-SecureString "«pear»" -AsPlainText',
    "Connect-Db -Password «pear»",
    "rabbitmqctl add_user me «pear»",
    "vault login -no-print «pear»",
    "fly secrets set MAIL=«pear» PAY='«pear plum»' -a shop",
    "redis-server --requirepass «pear» --port 1",
  ]);
});

Deno.test("a login is masked where no name says that it is one", () => {
  assertMasks([
    'sql.Open("mysql", "root:«pe@r»@tcp(db:3306)/shop")',
    "requests.get(url, auth=('me', '«pear»'))",
    'HTTPBasicAuth(user, "«pear plum»")',
    "requirepass «pear»",
    "the requirepass setting",
    "requests.get(url, auth=(user, password))",
    'fmt.Sprintf("%s:%s@tcp(%s)/shop", user, password, host)',
    "vault login -method=userpass username=me",
  ]);
});

Deno.test("ordinary code and prose stay as they are", () => {
  assertMasks([
    "keyCount = rows.length",
    "const key = cacheKey(row), tokens = count(text);",
    'const sortKey = "name", CACHE_KEY = "users";',
    '{ key: "Enter", queryKey: "todos", token_type: "Bearer" }',
    "<Row key={row.id} token={token} />",
    "password: string;\n  token?: Token;\n  secret: str",
    "{ password: hashed, token: row.token, apiKey }",
    "const token = await readToken();",
    "const password = input;",
    "    password = form.password",
    "    self.token = token",
    "    password = new_password",
    `Token: "#000080", word_token = r'[a-z]+'`,
    "login(password=password, api_key=key)",
    'password = getpass("Password: ")',
    'url = "a?token=" + token + "&b=c"',
    "secret = secrets[0]",
    'SECRET_KEY = os.environ["SECRET_KEY"]',
    "token: ${{ secrets.TOKEN }}",
    'TOKEN="$OTHER" PASSWORD=%PASSWORD% API_KEY=',
    "PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://a.example/token",
    "PWD=/home/me/shop SSH_KEY=~/.ssh/id_rsa",
    'passwordLabel: "Password", tokenizer: "plain", author: "Someone"',
    'fetch(url, { credentials: "include" })',
    '["token", "other"]',
    "    password: The password to log in with.",
    "Each token: one word or less",
    "--- PASS: TestOrchard (0.01s)",
    "mysql -u root -p shop; mkdir -pv a",
    "mysql -P3306 -p$PASSWORD",
    "curl -u me:$TOKEN a.example | sort -u a:b",
    "docker run -u 1000:1000 -p 80:80 app",
    "docker login --password-stdin registry.example",
    "http://localhost:3000/@me",
  ]);
});

Deno.test("what only looks like a secret is left alone", () => {
  for (
    const text of [
      "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
      "task-9fceb02d0ae598e95dc970b74767f193",
      "7c1e52a0-41d2-4b7e-9a55-0c6f3e1d8b24",
      "max_tokens=5 MAX_TOKEN=4096 input_tokens: 12345678",
      "GH_TOKEN=$(gh auth token) API_KEY=${KEY} TOKEN=<yours>",
      "function f(token: string, secret = readSecret(1234))",
      "const API_KEY = process.env.API_KEY; if (token === other1234)",
      "https://example.com:8080/a@b git@example.com:me/x pg://me:$PW@db",
      "Bearer authentication needs a token to work",
      'text.startsWith("-----BEGIN PRIVATE KEY-----") ? 1 : 2',
      "skill:1password:sign-in-v2",
      "pip install sk-learn-contrib-lightning-extras",
    ]
  ) assertEquals(maskSecrets(text), text);
});

Deno.test("no cut through a text leaves the start of a secret", () => {
  const texts = Object.values(SECRETS).map(([text]) => text);
  for (const text of texts) {
    for (let before = 0; before < 60; before++) {
      for (const lead of [" ".repeat(before), `${SECRETS.jwt[0]} `.repeat(2)]) {
        const start = maskStart(`${lead}${text} ${"x".repeat(999)}`, 48);
        assertEquals(shows(start.slice(0, 48)), false, start);
      }
    }
  }
});
