# Sourced by the hook before a tool reads or searches files. It ends the hook at once unless the tool's input names
# something that may be a file of secrets. module/scan/secret_files.ts has the exact names.

harness_payload=
while IFS= read -r harness_line || [ -n "$harness_line" ]; do harness_payload=$harness_payload$harness_line; done

# The fields before the input hold paths too. A quote marks the end of a name.
case ${harness_payload#*\"tool_input\"} in
*.env* | *.dev.vars* | *id_rsa* | *id_dsa* | *id_ecdsa* | *id_ed25519* | */.ssh* | */.aws* | */.kube* | */.docker/*) ;;
*.pem\"* | *.key\"* | *.p8\"* | *.p12\"* | *.pfx\"* | *.jks\"* | *.keystore\"* | *.ppk\"* | *.tfstate* | *.tfvars\"*) ;;
*netrc\"* | *.npmrc\"* | *.pypirc\"* | *.pgpass\"* | *.vault-token\"* | *kubeconfig\"* | */gh/hosts.yml\"*) ;;
*credentials\"* | *secret\"* | *secrets\"* | *credentials.[yt][ao]ml\"* | *secret.[yt][ao]ml\"* | *secrets.[yt][ao]ml\"*) ;;
*credentials.yml\"* | *secret.yml\"* | *secrets.yml\"*) ;;
*.json\"*)
  case ${harness_payload##*/} in
  *[Kk]ey* | *[Aa]ccount* | sa[.-]* | *-sa[.-]* | *adminsdk* | *cred* | *secret* | *token* | *auth*) ;;
  *-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]*) ;;
  *) exit 0 ;;
  esac
  ;;
*) exit 0 ;;
esac

# Deno gets the payload that was read.
exec <<PAYLOAD
$harness_payload
PAYLOAD
