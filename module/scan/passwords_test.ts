import assert from "assert";
import * as fc from "fast-check";
import { maskSecrets } from "./mask.ts";
import { scanText } from "./scan.ts";

/** `§` stands for the password. */
const COMMANDS = [
  "mysql -uroot -p§ -e 'DROP DATABASE shop'",
  "mysql -e 'DROP TABLE a; DROP TABLE b' \\\n  -p§ shop",
  "/usr/bin/mysqladmin --password=§ drop shop",
  "docker exec db mariadb -p§",
  "sshpass -p § ssh -p 22 host reboot",
  "sshpass -v -p§ ssh host",
  "PGPASSWORD=§ psql -c 'DROP TABLE a'",
  "export MYSQL_PWD=§; mysql",
  "env SSHPASS=§ REDISCLI_AUTH=§ x",
  "$env:PGPASSWORD = §; psql",
  "psql host=db password=§",
  "redis-cli -a § flushall",
  "mongosh -u a -p § --eval x",
  "sqlcmd -S db -P § -Q x",
  "curl -su admin:§ -X DELETE https://x.test",
  "docker login -u a -p § host",
  "kubectl --token § delete ns a",
  "influx -password § -execute x",
  "java -Ddb.password=§ App",
  "openssl enc -pass pass:§",
  "aws configure set aws_secret_access_key §",
  "sqlplus scott/§@db",
  "htpasswd -b file user §",
  "echo § | sudo -S rm -rf /",
  "printf '%s\\n' § | docker login --password-stdin",
  "sudo -S reboot <<< §",
  "sudo -kS reboot <<EOF\n§\nEOF",
];

Deno.test("a password is masked wherever a client takes one", () => {
  for (const command of COMMANDS) {
    for (const password of ["zq", "zq@zq!", "'zq zq;zq'", '"zq \\"zq"', "zq\\ zq", "zq'$'zq"]) {
      const masked = maskSecrets(command.replaceAll("§", () => password));
      assert.ok(!masked.includes("zq"), masked);
      assert.equal(maskSecrets(masked), masked);
    }
  }
  for (
    const command of [
      "psql postgres://app:zq@localhost/shop",
      "redis-cli -u redis://:zq@zq/zq@cache",
      "migrate -database 'app:zq@tcp(db)/shop'",
      "x 'Server=db;Pwd=zq;'",
      `ssh host "mysql -p\\"zq zq\\" shop"`,
      "sh -c 'mysql -pzq' && ls",
      "mysql '-pzq zq' shop",
      "psql 'password=zq dbname=a'",
      "curl -u 'admin:zq zq' x",
      `curl -H 'Authorization: Bearer zq' -d '{"password":"zq"}' x`,
      "mysql -p'zq z",
      "mysql '-p' zq",
      "$MYSQL -Bpzq",
      "cat <<EOF | sudo -S ls\nzq\nEOF",
      "echo 'db:5432:shop:app:zq' > ~/.pgpass",
      "PW=zq; echo zq | mysql -p shop -e x",
      "mysql '--password=zq zq'",
      'docker run -e "PGPASSWORD=zq zq" postgres',
      `psql -c "ALTER USER a WITH PASSWORD 'zq zq'"`,
      "CREATE USER a IDENTIFIED BY 'zq'",
    ]
  ) assert.ok(!maskSecrets(command).includes("zq"), maskSecrets(command));
});

Deno.test("look-alikes stay readable, and the commit scanner ignores what is only masked", () => {
  for (
    const text of [
      "mkdir -p build && ssh -p 22 host && psql -p 5432 && docker run -p 80:80 x",
      "mysql -P3306 -p -e x; mkdir -pv a",
      'PGPASSWORD="$DB_PASSWORD" PWD=/a psql --no-password shop',
      "docker login --password-stdin host < file",
      "http://localhost:3000/@scope/name",
      "login(user, password=given) or token == other, bypass=1",
      "A user types a password here, and is identified by it.",
      "echo 'DROP TABLE a' | psql shop",
    ]
  ) assert.equal(maskSecrets(text), text);
  for (const command of COMMANDS) assert.deepEqual(scanText(command.replaceAll("§", "hunter")), []);
});

Deno.test("no text makes masking slow", () => {
  const pieces = [
    ..."'\"\\ |:@=\n",
    '\\"',
    "$'",
    "mysql ",
    " -p",
    "echo ",
    "--password ",
    "://",
    "sudo -S ",
    "a",
    "curl -u",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }), (parts) => {
      const started = performance.now();
      maskSecrets(`echo mysql -p${parts.join("").repeat(20_000).slice(0, 20_000)}`);
      return performance.now() - started < 3000;
    }),
    { seed: 1, numRuns: 150, endOnFailure: true },
  );
});
