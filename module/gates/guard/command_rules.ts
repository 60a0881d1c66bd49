// The rules that a command's words decide. A pattern that is added here takes effect with no other change, since
// families.ts chooses which code to load from these same patterns. shell/pattern.ts describes their syntax.

import { each } from "../../shell/options.ts";
import type { CommandRule, Rule } from "./types.ts";

const HOOKS_NEXT = "Let the hooks run, and fix what they report.";

export const SKIP_HOOKS: Rule = {
  id: "git-hooks.skip",
  verdict: "confirm",
  summary: "skip the repository's git hooks",
  next: HOOKS_NEXT,
};

export const DISABLE_HOOKS: CommandRule = {
  id: "git-hooks.disable",
  verdict: "confirm",
  summary: "switch the repository's git hooks off for good",
  next: HOOKS_NEXT,
  commands: [
    "pre-commit|prek|lefthook|husky|hk uninstall",
    "overcommit --uninstall|-u",
    "rm|mv ... .husky|.husky/|.husky/pre-*|.husky/commit-msg|./.husky*",
  ],
};

const DISK_NEXT = "Leave disks to the user: give them the command to run.";

export const DEVICE_WRITE: Rule = {
  id: "disk.write",
  verdict: "deny",
  summary: "write straight to a disk",
  next: DISK_NEXT,
};

export const FORMAT: Rule = { id: "disk.format", verdict: "deny", summary: "format a disk", next: DISK_NEXT };

export const DISK_RULES: readonly CommandRule[] = [
  {
    id: "disk.erase",
    verdict: "deny",
    summary: "erase a disk",
    next: DISK_NEXT,
    commands: [
      "wipefs -a|--all|-o|--offset !-n|--no-act",
      "blkdiscard|nwipe|sg_format|sg_sanitize|scrub|ddrescue ... /dev/*",
      "badblocks -w",
      "hdparm --security-erase*|--trim-sector-ranges*|--write-sector|--make-bad-sector|--dco-restore|--fwdownload",
      "nvme format|sanitize|delete-ns|write|write-zeroes",
      "cryptsetup luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey|reencrypt|luksHeaderRestore",
      "diskutil erase*|zeroDisk|randomDisk|secureErase|reformat|partitionDisk|splitPartition|mergePartitions",
      "diskutil apfs|ap|cs|coreStorage|appleRAID|ar delete*|erase*",
      "asr restore --erase|-erase",
      "format|format.com ... ?:|?:[\\/]",
      "format-volume|clear-disk|initialize-disk|remove-partition|reset-physicaldisk",
      "cipher /w*",
    ],
  },
  {
    id: "disk.partition",
    verdict: "confirm",
    summary: "change a partition table",
    next: DISK_NEXT,
    commands: [
      "fdisk|cfdisk|gdisk|cgdisk ... /dev/* !-l|--list|-x|--list-details|-s",
      "sfdisk ... /dev/* !-l|--list|-d|--dump|-J|--json|-s|--show-size|-V|--verify|-F|--list-free|-g|-n|--no-act",
      "sgdisk -Z|-z|--zap*|-o|--clear|-d|--delete|-n|--new|-N|-g|-l|--load-backup|-R|--replicate !-P",
      "parted /dev/* ... mklabel|mktable|mkpart*|rm|resize*|mkfs",
      "gpt|gpart destroy|remove|delete|create",
      "diskpart",
    ],
  },
  {
    id: "disk.volume",
    verdict: "confirm",
    summary: "destroy a volume, pool, array or snapshot",
    next: DISK_NEXT,
    commands: [
      "lvremove|vgremove|pvremove|lvreduce|vgreduce|pvcreate !-t|--test",
      "lvresize -L|--size|-l|--extents=-* !-t|--test",
      "lvconvert --merge",
      "lvm lvremove|vgremove|pvremove|lvreduce|vgreduce|pvcreate !-t|--test",
      "zfs destroy|rollback !-n",
      "zpool destroy|labelclear|remove|detach|create !-n",
      "btrfs su*|dev* del*|rem*",
      "btrfs check --repair|--init-*",
      "btrfs rescue zero-log|chunk-recover|super-recover",
      "mdadm --zero-superblock|--create|-C|--stop|-S|--remove|-r|--fail|--grow|-G",
      "dmsetup remove|remove_all|wipe_table|clear",
      "tmutil delete*",
      "vssadmin|wbadmin delete",
      "wmic shadowcopy ... delete",
      "bcdedit /delete*",
      "wsl --unregister",
    ],
  },
];

const DATA_NEXT =
  "Data cannot be brought back without a backup. Tell the user which database this is, and what would go.";

export const DROP: CommandRule = {
  id: "database.drop",
  verdict: "confirm",
  summary: "drop a database, table, collection, index or topic",
  next: DATA_NEXT,
  commands: [
    "dropdb|dropuser|pg_dropcluster|pg_resetwal",
    "mysqladmin|mariadb-admin ... drop",
    "pg_restore -c|--clean -d|--dbname",
    "mongorestore|mongoimport --drop",
    "kafka-topics|kafka-topics.sh --delete",
    "kafka-delete-records|kafka-delete-records.sh",
    "rpk topic delete",
    "nats stream|kv|object rm|del|delete|purge",
    "rabbitmqadmin delete|purge",
    "rabbitmqctl reset|force_reset|delete_vhost|delete_queue|purge_queue",
    "influx delete",
    "influx bucket|org delete",
    "cbt deletetable|deleteinstance|deleteallrows",
  ],
};

export const WIPE: CommandRule = {
  id: "database.wipe",
  verdict: "confirm",
  summary: "delete or overwrite every row or key",
  next: DATA_NEXT,
  commands: [
    "redis-cli|valkey-cli|keydb-cli flushall|flushdb",
    "redis-cli|valkey-cli|keydb-cli call * flushall|flushdb --cluster",
    "redis-cli|valkey-cli|keydb-cli shutdown nosave",
    "etcdctl del --prefix|--from-key",
    "nodetool truncate*",
  ],
};

const RAILS =
  "db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load|db:structure:load|db:migrate:reset|db:seed:replant";

const RESET: CommandRule = {
  id: "database.reset",
  verdict: "confirm",
  summary: "reset the application's database",
  next: DATA_NEXT,
  commands: [
    "prisma migrate reset",
    "prisma db push --force-reset|--accept-data-loss",
    "npm|pnpm|yarn|bun ... db:reset|db:drop|db:wipe",
    "pnpm|yarn|bun prisma migrate reset",
    `rails|rake ... ${RAILS}`,
    `bundle exec rails|rake ... ${RAILS}`,
    "manage.py|django-admin flush|reset_db|reset_schema",
    "python*|py *manage.py flush|reset_db|reset_schema",
    "python*|py *manage.py migrate * zero",
    "php|sail *artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "php|symfony|console ... doctrine:database:drop|doctrine:schema:drop",
    "mix ecto.drop|ecto.reset",
    "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
    "typeorm|mikro-orm schema:drop|schema:fresh|migration:fresh",
    "knex migrate:rollback --all",
    "drizzle-kit push --force",
    "alembic downgrade base",
    "flyway ... clean",
    "liquibase dropAll|drop-all",
    "diesel|sqlx database|db reset|drop",
    "dbmate|migrate drop",
    "goose ... reset",
    "atlas schema clean",
    "dotnet ef database drop",
    "supabase db reset",
    "wp db reset|drop|clean",
    "drush sql-drop|sql:drop",
  ],
};

export const DATABASE_RULES: readonly CommandRule[] = [DROP, WIPE, RESET];

const CLOUD_NEXT = "This cannot be undone. Show the user what would go, with a plan or a dry run where there is one.";

export const CLOUD_DELETE: CommandRule = {
  id: "cloud.delete",
  verdict: "confirm",
  summary: "delete a cloud resource",
  next: CLOUD_NEXT,
  commands: [
    "aws * delete-*|delete|terminate-*|purge-*|deregister-*|batch-delete-*|admin-delete-*|schedule-key-deletion|close-account",
    "gcloud|az|doctl|hcloud|oci|linode-cli|scw|openstack|ibmcloud|civo|vultr-cli ... delete|delete-*|destroy|purge|terminate",
    "az storage ... remove",
    "doctl ... rm",
    "bq rm",
    "heroku destroy|*:destroy|pg:reset|pg:backups:delete|pg:backups:restore|apps:delete",
    "fly|flyctl destroy",
    "fly|flyctl apps|app|volumes|volume|vol|machine|machines|m|postgres|pg|redis|storage destroy|delete|remove|rm",
    "vercel remove|rm",
    "vercel project|projects|domains|dns|env|blob remove|rm|del",
    "netlify sites:delete",
    "railway delete|down",
    "railway project|volume|environment|service delete|remove|rm",
    "wrangler delete",
    "wrangler d1|r2|kv|kv:*|pages|queues|vectorize|secret|hyperdrive ... delete",
    "firebase *:delete|database:remove|hosting:disable",
    "supabase projects|branches|functions|storage delete|rm",
    "neon|neonctl|pscale|turso|atlas|render|cf|databricks ... delete|destroy|delete-*",
    "vault delete",
    "vault kv destroy|delete",
    "vault kv metadata delete",
    "vault secrets|auth disable",
    "consul kv delete",
    "nomad ... stop -purge",
    "doppler|stripe ... delete",
    "ansible -a|--args=*state=absent* !-C|--check",
    "op item|vault|document delete",
    "gh release|secret|variable|issue|project|gist|ssh-key|gpg-key|codespace delete|remove",
    "glab release|variable|issue delete",
    "npm|pnpm unpublish",
  ],
  except: [
    "aws * delete-message*|delete-tags|deregister-targets",
    "aws * * help",
    "gcloud|az help|config|find|topic",
    "* ... describe|show|list|read|create|update ... delete*",
  ],
};

export const UNREVIEWED_APPLY: CommandRule = {
  id: "cloud.apply",
  verdict: "confirm",
  summary: "change infrastructure by a plan that nobody has seen",
  next: "Save or preview the plan in a command of its own, and show it to the user first.",
  commands: [
    "pulumi up|update -y|--yes|-f|--skip-preview !--plan",
    "cdk|aws-cdk deploy --require-approval=never !--no-execute",
    "cdktf deploy|apply --auto-approve",
    "sam deploy --no-confirm-changeset !--no-execute-changeset",
    "aws cloudformation deploy !--no-execute-changeset",
    "az deployment ... create --mode=complete !-c|--confirm-with-what-if|-w",
    "azd up|provision --no-prompt",
    "amplify push -y|--yes",
  ],
};

export const CLOUD_RULES: readonly CommandRule[] = [
  {
    id: "cloud.destroy",
    verdict: "confirm",
    summary: "tear down infrastructure, or drop it from its state",
    next: CLOUD_NEXT,
    commands: [
      "terraform|tofu|terragrunt destroy|destroy-all|force-unlock|taint",
      "terraform|tofu|terragrunt apply -destroy|--destroy|-replace",
      "terraform|tofu|terragrunt state rm|push",
      "terraform|tofu|terragrunt workspace delete",
      "terragrunt run-all|run|stack ... destroy",
      "terragrunt run-all|run ... apply -destroy",
      "pulumi destroy|down|dn",
      "pulumi stack|state|env rm|delete|remove",
      "cdk|aws-cdk|cdktf|vagrant|kops destroy|delete",
      "serverless|sls|sst remove",
      "sam|amplify|eksctl delete",
      "copilot app|env|svc|job delete",
      "azd down",
      "eb terminate",
      "virsh undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete",
      "vboxmanage unregistervm --delete*",
    ],
  },
  {
    id: "cloud.storage",
    verdict: "confirm",
    summary: "delete objects, buckets or backups in remote storage",
    next: CLOUD_NEXT,
    commands: [
      "aws s3 rm|rb",
      "aws s3 sync ... s3://* --delete",
      "aws s3 mv s3://* --recursive",
      "gsutil rm|rb",
      "gsutil rsync -d !-n",
      "gcloud ... storage rm",
      "gcloud ... storage rsync --delete-unmatched-destination-objects",
      "azcopy remove|rm",
      "azcopy sync --delete-destination",
      "s3cmd|s5cmd|mc|mcli|b2 rm|rb|del|delete-bucket",
      "s3cmd|s5cmd|mc|mcli sync|mirror --delete|--delete-removed|--remove",
      "rclone delete|deletefile|purge|sync|move|cleanup|dedupe !-n",
      "restic forget|prune !-n",
      "borg delete|prune !-n",
      "velero ... delete",
      "hdfs|hadoop dfs|fs -rm|-rmr",
    ],
    except: ["gsutil help", "aws s3 * help"],
  },
  CLOUD_DELETE,
  UNREVIEWED_APPLY,
];

export const PUBLISH: CommandRule = {
  id: "network.publish",
  verdict: "confirm",
  summary: "publish a package, which cannot be taken back",
  next: "Try it with --dry-run, and leave the release to the user.",
  commands: [
    "npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|vsce|ovsx|poetry|uv|hatch|flit|pdm|rye|maturin|gleam|wasm-pack publish",
    "yarn npm publish",
    "yarn workspace|workspaces ... publish",
    "cargo publish !-n",
    "cargo +* publish !-n",
    "cargo release -x|--execute !--no-publish",
    "twine|cabal|stack upload",
    "python*|py setup.py ... upload",
    "gem|nuget|choco push",
    "rake release",
    "dotnet nuget push",
    "mvn|mvnw ... deploy|release:perform",
    "gradle|gradlew|sbt ... publish|*:publish|publishPlugins|publishSigned|publish*ToSonatype*|publish*ToMavenCentral*",
    "dart|flutter pub publish !-n",
    "mix hex.publish",
    "pod trunk push",
    "goreleaser release !--snapshot|--skip-publish !--skip=*publish*",
    "semantic-release !-d",
  ],
  // A registry on this machine is there for trying a release.
  except: ["* --registry|--repository-url|--publish-url|--source|--host=*//localhost*|*//127.0.0.1*"],
};

export const SEND_SECRET: Rule = {
  id: "network.secret-file",
  verdict: "confirm",
  summary: "send `.env`, a private key or a credentials file to another machine",
  next: "Send a copy without the secrets, or leave it to the user.",
};

export const ADMIN_MERGE: CommandRule = {
  id: "git-push.admin-merge",
  verdict: "confirm",
  summary: "merge a pull request past its required reviews and checks",
  next: "Merge without --admin, or with --auto. If the branch's rules refuse that, tell the user.",
  commands: ["gh pr merge --admin"],
};

/** Project generators, with the operands that come before the folder. Any `create-…` takes the folder first. */
export const GENERATORS: Readonly<Record<string, string>> = {
  ...each("degit tiged giget cookiecutter", "TEMPLATE"),
  ...each("rails ng laravel nest", "new"),
  ...each("nuxi nuxt", "init"),
  ...each("vue sv flutter dart", "create"),
  dotnet: "new TEMPLATE",
  copier: "copy TEMPLATE",
  hugo: "new site",
};

export const DOCKER = "docker|podman|nerdctl";
export const KUBECTL = "kubectl|oc";

export const REMOVE: CommandRule = {
  id: "container.remove",
  verdict: "confirm",
  summary: "remove running containers, or containers and images in bulk",
  next: "Stop and remove, by name, only what you started.",
  commands: [
    `${DOCKER} rm -f|--force|-a|--all`,
    `${DOCKER} container|pod rm|remove -f|--force|-a|--all`,
    `${DOCKER} rmi -a|--all`,
    `${DOCKER} stack rm|remove|down`,
    `${DOCKER} service|secret rm|remove`,
    `${DOCKER} swarm leave -f|--force`,
  ],
};

export const CONTAINER_RULES: readonly CommandRule[] = [
  {
    id: "container.volume",
    verdict: "confirm",
    summary: "delete volumes and the data in them",
    next: "Leave the volumes in place: stopping or recreating a container does not need them gone.",
    commands: [
      `${DOCKER} volume rm|remove|prune`,
      `${DOCKER} rm -v|--volumes`,
      `${DOCKER} container rm -v|--volumes`,
      `${DOCKER} compose down|rm -v|--volumes`,
      `${DOCKER} compose down --rmi=all`,
      "docker-compose|podman-compose down|rm -v|--volumes",
      "docker-compose|podman-compose down --rmi=all",
    ],
  },
  {
    id: "container.prune",
    verdict: "confirm",
    summary: "remove every unused container or image on the machine, other projects' too",
    next: "Remove, by name, only what you made.",
    commands: [
      `${DOCKER} system prune|reset`,
      `${DOCKER} container|pod|network prune`,
      `${DOCKER} image prune -a|--all`,
      "podman machine rm|reset",
    ],
  },
  REMOVE,
  {
    id: "container.cluster",
    verdict: "confirm",
    summary: "delete workloads or data from a cluster, or the cluster itself",
    next: "Show the user what would go, with --dry-run, and which context it is in.",
    commands: [
      `${KUBECTL} delete|drain|delete-project`,
      `${KUBECTL} apply --prune|--force`,
      `${KUBECTL} replace --force`,
      `${KUBECTL} scale --replicas=0`,
      "helm uninstall|delete|del|un",
      "helmfile destroy|delete",
      "kind|minikube|colima|limactl|skaffold delete",
      "k3d cluster delete",
      "kubeadm|talosctl reset",
      "argocd app|appset|proj|cluster delete|rm",
      "flux|istioctl uninstall|delete",
    ],
    // A controller brings a pod back, and a job has done its work.
    except: [`${KUBECTL} delete po|pod|pods|job|jobs !--all|-A|--all-namespaces|--force`],
  },
];

const SYSTEM_NEXT = "Leave the machine itself to the user: give them the command to run.";

export const KILL_ALL: CommandRule = {
  id: "system.kill-all",
  verdict: "confirm",
  summary: "end every process of a user, or the init process",
  next: "End only what you started, by its process id.",
  commands: ["killall5", "pkill .|.[*]|^", "killall|pkill init|systemd|launchd"],
};

export const KILL_BY_NAME: Rule = {
  id: "system.kill-by-name",
  verdict: "confirm",
  summary: "end every process of a common name, such as `node` or `python`",
  next: "End only what you started: by its process id, its port or its whole command line.",
};

export const CRONTAB: CommandRule = {
  id: "system.crontab",
  verdict: "confirm",
  summary: "remove every scheduled job of a user",
  next: "Remove the one line that you mean, and keep the rest.",
  commands: ["crontab -r", "crontab /dev/null"],
};

export const SYSTEM_RULES: readonly CommandRule[] = [
  {
    id: "system.power",
    verdict: "confirm",
    summary: "shut down or restart the machine",
    next: SYSTEM_NEXT,
    commands: [
      "shutdown !-c|-k|--show",
      "reboot|halt|poweroff|stop-computer|restart-computer",
      "init|telinit 0|1|6",
      "systemctl poweroff|reboot|halt|kexec|rescue|emergency",
      "launchctl reboot",
    ],
    except: ["shutdown /a"],
  },
  KILL_ALL,
  CRONTAB,
  {
    id: "system.account",
    verdict: "confirm",
    summary: "delete an account, or its keys",
    next: SYSTEM_NEXT,
    commands: [
      "userdel|deluser|groupdel|delgroup|remove-localuser",
      "sysadminctl -deleteUser",
      "dscl -delete",
      "security delete-keychain",
      "gpg|gpg2 --delete-secret-*",
    ],
  },
  {
    id: "system.settings",
    verdict: "confirm",
    summary: "wipe the firewall's rules or part of the registry, take over Windows' files, or cut off remote access",
    next: SYSTEM_NEXT,
    commands: [
      "iptables|ip6tables -F|--flush",
      "nft flush ruleset",
      "ufw disable|reset",
      "systemctl stop|disable|mask ssh|sshd|ssh.service|sshd.service|networking|NetworkManager|firewalld",
      "reg delete",
      "icacls|takeown ... ?:?windows* ... /t|/r",
      "csrutil disable",
    ],
  },
];

export const HARNESS_RULES: readonly CommandRule[] = [
  {
    id: "harness.user-only",
    verdict: "confirm",
    summary: "make a choice about the gates that is the user's to make",
    next: "Ask the user to type it as their prompt, or to run it in their own terminal.",
    commands: [
      "harness trust|init|setup|hook|git-hook !-h",
      "harness override * !-h",
      "harness review dismiss !-h",
      "harness gate reset|approve !-h",
      "harness undo !-h !--list",
    ],
  },
  {
    id: "harness.disable",
    verdict: "confirm",
    summary: "switch Harness off",
    next: "Tell the user what stands in your way instead.",
    commands: [
      "claude|claude-code|codex|copilot plugin|plugins disable|uninstall|remove|rm ... harness|harness@*",
      "claude|claude-code|codex|copilot plugin|plugins disable -a|--all",
      "claude|claude-code|codex|copilot plugin|plugins marketplace remove|rm harness*",
      "gemini extensions|extension disable|uninstall ... harness",
      "codex features disable hooks|codex_hooks|plugin_hooks|plugins",
    ],
  },
];
