import type { CommandRule } from "./table.ts";
import type { Rule } from "./types.ts";

const NEXT = "Leave disks to the user: give them the command to run.";

export const DEVICE_WRITE: Rule = {
  id: "disk.write",
  verdict: "deny",
  summary: "write straight to a disk",
  next: NEXT,
};

export const FORMAT: Rule = { id: "disk.format", verdict: "deny", summary: "format a disk", next: NEXT };

export const DISK_RULES: readonly CommandRule[] = [
  {
    id: "disk.erase",
    verdict: "deny",
    summary: "erase a disk",
    next: NEXT,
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
    next: NEXT,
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
    next: NEXT,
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
