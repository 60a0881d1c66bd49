// Which files of rules a call needs. Most calls need none, and then none is loaded.

import { writtenPaths } from "../../shell/effects.ts";
import type { Invocation } from "../../shell/types.ts";
import type { Family } from "./types.ts";

export type Loader = () => Promise<Family>;

const overwrite: Loader = () => import("./filesystem/overwrite.ts");
const harness: Loader = () => import("./harness.ts");

/** Programs, or git's subcommands as `git:name`. With `program=word`, one of its arguments must hold that word. */
const INDEX: readonly (readonly [Loader, string])[] = [
  [
    () => import("./git/work.ts"),
    `git:reset git:checkout git:switch git:restore git:clean git:rm git:read-tree git:checkout-index git:worktree
    git:submodule git:branch=- git:tag=- git:update-ref git:stash=drop git:stash=clear git:reflog git:gc git:prune
    git:filter-branch git:filter-repo git:mv=- git:apply=- git:fetch=: git:lfs=migrate bfg`,
  ],
  [() => import("./git/push.ts"), "git:push git:send-pack"],
  [
    () => import("./git/hooks.ts"),
    `git:commit git:push git:merge git:pull git:rebase git:am git:cherry-pick git:revert git:config=ooks git:config=OOKS
    pre-commit=uninstall prek=uninstall lefthook=uninstall husky=uninstall hk=uninstall overcommit rm=.husky mv=.husky`,
  ],
  [
    () => import("./filesystem/delete.ts"),
    `rm grm unlink rimraf del-cli shred gshred srm wipe find=-delete gfind=-delete rsync=--del rsync=--remove
    tar=--rem gtar=--rem zip robocopy`,
  ],
  [overwrite, "cp mv install ln dd gdd dcfldd dc3dd truncate tee sponge trash trash-put"],
  [() => import("./filesystem/permissions.ts"), "chmod chown chgrp setfacl chattr"],
  [
    () => import("./disk.ts"),
    `mkfs mke2fs mkswap mkdosfs mkntfs mkexfatfs newfs wipefs blkdiscard nwipe sg_format sg_sanitize scrub ddrescue
    badblocks hdparm nvme cryptsetup diskutil asr format format.com format-volume clear-disk initialize-disk
    remove-partition reset-physicaldisk cipher fdisk cfdisk gdisk cgdisk sfdisk sgdisk parted gpt gpart diskpart lvm
    lvremove vgremove pvremove lvreduce vgreduce pvcreate lvresize lvconvert zfs zpool btrfs mdadm dmsetup tmutil
    vssadmin wbadmin wmic bcdedit wsl`,
  ],
  [
    () => import("./database.ts"),
    `psql pgcli mysql mycli mysqlsh mariadb sqlite sqlite3 litecli duckdb sqlcmd sqlplus invoke-sqlcmd usql cqlsh
    clickhouse clickhouse-client cockroach snowsql snow trino beeline cypher-shell bq turso wrangler mongo mongosh
    redis-cli valkey-cli keydb-cli dropdb dropuser pg_dropcluster pg_resetwal mysqladmin mariadb-admin pg_restore
    mongorestore mongoimport kafka-topics kafka-topics.sh kafka-delete-records kafka-delete-records.sh rpk nats rabbitmqctl rabbitmqadmin
    influx cbt etcdctl nodetool prisma npm=db: pnpm=db: yarn=db: bun=db: pnpm=prisma yarn=prisma bun=prisma rails rake
    bundle=db: manage.py django-admin python=manage.py python3=manage.py py=manage.py php sail artisan symfony console
    mix=ecto sequelize sequelize-cli typeorm mikro-orm knex drizzle-kit alembic flyway liquibase diesel sqlx dbmate
    migrate goose atlas dotnet=drop supabase wp drush heroku=psql`,
  ],
  [
    () => import("./cloud.ts"),
    `terraform tofu terragrunt pulumi cdk aws-cdk cdktf vagrant kops serverless sls sst sam amplify eksctl copilot azd eb
    virsh vboxmanage aws gsutil gcloud azcopy s3cmd s5cmd mc mcli b2 rclone restic borg velero hdfs hadoop az doctl
    hcloud oci linode-cli scw openstack ibmcloud civo vultr-cli bq heroku fly flyctl vercel netlify railway wrangler
    firebase supabase neon neonctl pscale turso atlas render cf databricks vault consul nomad doppler stripe ansible op gh=delete
    gh=remove glab=delete npm=unpublish pnpm=unpublish`,
  ],
  [
    () => import("./container.ts"),
    `docker podman nerdctl docker-compose podman-compose kubectl oc helm helmfile kind minikube colima limactl skaffold
    k3s microk8s k3d kubeadm talosctl argocd flux istioctl`,
  ],
  [
    () => import("./system.ts"),
    `shutdown reboot halt poweroff stop-computer restart-computer init telinit systemctl launchctl kill killall killall5
    pkill crontab userdel deluser groupdel delgroup remove-localuser sysadminctl dscl security gpg gpg2 iptables
    ip6tables nft ufw reg icacls takeown csrutil`,
  ],
  [
    () => import("./http.ts"),
    "gh=api gh=delete glab=api glab=delete curl=-X curl=--request wget=--method http https xh",
  ],
  [
    harness,
    "harness deno=setup deno=cli/main.ts deno=hooks/ claude=plugin claude-code=plugin codex=plugin codex=hooks",
  ],
];

const SEARCHABLE = INDEX.map(([load, names]) => [load, ` ${names.replaceAll("\n", " ")} `] as const);

/** The words after `key=` in a list; "" stands for a bare `key`. */
function conditionsOn(key: string, names: string): string[] {
  return names.split(` ${key}`).slice(1).flatMap((rest) =>
    /^(?: |$|=(\S+))/.exec(rest)?.slice(1).map((word) => word ?? "") ?? []
  );
}

/** A program that is only known at run time, such as `$RM -rf /` or `"$GIT" reset --hard`, is told by its arguments. */
export function recognise(invocation: Invocation): Invocation {
  const { program, args, cwd } = invocation;
  if (program !== "" || args.length === 0) return invocation;
  const command = args[0].text;
  if (/^-(?:[rR]f|f[rR])$/.test(command)) return { ...invocation, program: "rm" };
  if (!/^(?:reset|clean|checkout|restore|stash|push|branch|commit)$/.test(command)) return invocation;
  const isGit = /git/i.test(invocation.name?.text ?? "") ||
    args.some(({ text }) => /^-(?:-hard|-force|-no-verify|[dx]*f[dx]*|D|-)$/.test(text));
  return isGit ? { ...invocation, git: { command, args: args.slice(1), dir: cwd, config: new Map() } } : invocation;
}

export function familiesFor(call: Invocation): Loader[] {
  const { program, git, args } = call;
  const key = git ? `git:${git.command}` : program.replace(/^(mkfs|newfs)[._].*|^(python3)\.\d+$/, "$1$2");
  const loaders = key === ""
    ? []
    : SEARCHABLE.flatMap(([load, names]) =>
      conditionsOn(key, names).some((word) =>
          word === "" || (git?.args ?? args).some(({ text }) => text.includes(word))
        )
        ? [load]
        : []
    );
  if (writtenPaths(call).length === 0) return loaders;

  return [...new Set([...loaders, harness, overwrite])];
}
