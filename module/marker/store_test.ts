import { writeLog } from "../engine/log.ts";
import assert from "assert";
import { Sandbox } from "../../tests/support/sandbox.ts";
import { appendLog, LOG_BYTES, readLog } from "./log.ts";
import { acceptOffer, approvalFor, makeOffer, spendApproval } from "./approvals.ts";
import { prune } from "./prune.ts";
import { Store } from "./store.ts";

const PASS = { name: "pass" };
const KEPT = { name: "choice", permanent: true };

function rewrite(path, change) {
  Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));
}

Deno.test("a marker is a tagged, versioned record, whatever its subject holds", () => {
  using box = new Sandbox();
  const store = new Store(`${box.dir}/store`, "cli");
  store.write(PASS, "../a/設定", { outcome: "passed", data: { n: 1 } });
  const [{ at, ...rest }] = store.list(PASS);
  assert.deepEqual(rest, {
    version: 1,
    kind: "pass",
    subject: "../a/設定",
    outcome: "passed",
    by: "cli",
    data: { n: 1 },
  });
  assert.ok(Date.parse(at) <= Date.now());
});

Deno.test("a marker cut at any byte, or from a newer version, is absent and reported", () => {
  using box = new Sandbox();
  const path = `${box.dir}/markers/pass/a.json`;
  new Store(box.dir, "cli").write(PASS, "a", { outcome: "passed", data: {} });
  const whole = Deno.readTextFileSync(path).trim();
  const damaged = Array.from(whole, (_, length) => whole.slice(0, length));
  for (const text of [...damaged, "null", whole.replace('"version":1', '"version":2')]) {
    Deno.writeTextFileSync(path, text);
    const store = new Store(box.dir, "cli");
    assert.equal(store.read(PASS, "a"), undefined);
    assert.equal(store.problems.size, 1);
  }
});

Deno.test("pruning takes old markers and leaves new and permanent ones", () => {
  using box = new Sandbox();
  const store = new Store(box.dir, "cli");
  for (const [kind, subject] of [[PASS, "old"], [PASS, "new"], [KEPT, "old"]]) store.write(kind, subject, { data: 1 });
  for (const path of ["markers/pass", "kept/choice"]) Deno.utimeSync(`${box.dir}/${path}/old.json`, 1, 1);
  prune(store);
  assert.deepEqual([...store.list(PASS), ...store.list(KEPT)].map(({ subject }) => subject), ["new", "old"]);
});

Deno.test("an override holds for 15 minutes and is spent once", () => {
  using box = new Sandbox();
  const store = new Store(box.dir, "cli");
  const code = makeOffer(store, "abcdef0123456789", {
    kind: "call",
    key: "abcdef0123456789",
    rules: ["git.clean"],
    summary: "git clean",
  });
  assert.deepEqual(approvalFor(store, "abcdef0123456789")?.rules ?? [], []);
  acceptOffer(store, code);
  assert.deepEqual(approvalFor(store, "abcdef0123456789")?.rules ?? [], ["git.clean"]);
  const earlier = new Date(Date.now() - 16 * 60_000).toISOString();
  rewrite(
    `${box.dir}/markers/grant/abcdef0123456789.json`,
    (text) => text.replace(/"at":"[^"]+"/, `"at":"${earlier}"`),
  );
  assert.deepEqual(approvalFor(store, "abcdef0123456789")?.rules ?? [], []);
  assert.deepEqual([spendApproval(store, "abcdef0123456789"), spendApproval(store, "abcdef0123456789")], [true, false]);
});

Deno.test("the log masks secrets, survives a cut line and stays bounded", () => {
  using box = new Sandbox();
  const store = new Store(box.dir, "cli");
  const token = ["ghp", "Zq8xW2mK7vN4pL9cR3tY6uB1aD5fG0hJsE2i"].join("_");
  writeLog(store, { gate: "a", outcome: "refused", detail: `curl -u me:${token}` });
  rewrite(`${box.dir}/log.jsonl`, (text) => `${text}{"version":1,"at":"20`);
  appendLog(store, { gate: "b", outcome: "passed" });
  assert.deepEqual([...readLog(store)].map(({ gate }) => gate), ["b", "a"]);
  assert.equal(store.problems.size, 1);
  assert.ok(!Deno.readTextFileSync(`${box.dir}/log.jsonl`).includes(token.slice(8)));

  rewrite(`${box.dir}/log.jsonl`, (text) => text + " ".repeat(LOG_BYTES));
  appendLog(store, { gate: "c", outcome: "passed" });
  assert.ok(Deno.statSync(`${box.dir}/log.jsonl`).size < 1000);
  assert.deepEqual([...readLog(store)].map(({ gate }) => gate), ["c", "b", "a"]);
});
