// Recognises the files that exist to hold secrets: `.env`, private keys and the credentials of tools.

const TEMPLATE = /[._-](?:example|sample|template|dist|defaults?|schema|pub|enc|gpg|age|vault)(?:\.\w+)?$/;
const SECRET =
  /(?:^|\/)(?:\.env(?:rc|[.*][^/]*)?|[^/]+\.env|\.dev\.vars|id_(?:rsa|dsa|ecdsa|ed25519|\*)[^/]*|\.(?:netrc|pgpass|pypirc|git-credentials|vault-token)|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?|master\.key|kubeconfig|\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml|\.codex\/auth\.json|application_default_credentials\.json|[^/]+\.(?:p12|pfx|jks|keystore|ppk|tfstate))$/;
const SECRET_FOLDER = /(?:^|\/)\.(?:ssh|aws|gnupg|kube|azure|config\/gcloud)(?:\/\*)?$/;
/** Names that both secret and public files go by. */
const EITHER = /\.(?:pem|key|p8|npmrc)$|\/\.ssh\/[^/]+$|(?:key|account|\bsa\b|adminsdk|creds)[^/]*\.json$/i;
const SECRET_CONTENT = /PRIVATE KEY-----|_(?:authToken|auth|password) *= *[^$\s]/;

/** More names, under which only the content tells. */
const SOMETIMES =
  /\.tfvars$|\.tfstate\.backup$|(?:^|\/)\.env[_-][^/]*$|\.dev\.vars\.\w+$|(?:secret|token|credentials|auth|-[\da-f]{12})[^/]*\.json$|\.aws\/config$/;

/** Whether a file of this name is worth opening to look for secrets. gates/mod.ts and hooks/reads.sh must let it by. */
export function mayHoldSecrets(path: string): boolean {
  return !TEMPLATE.test(path) && !/\.(?:[cm]?[jt]s|md|py)$/.test(path) &&
    [SECRET, EITHER, SOMETIMES].some((names) => names.test(path));
}

/** Whether a file, or a tool's whole folder, holds secrets. `read` is called only where the name does not tell. */
export async function isSecretFile(
  path: string,
  read: (path: string) => Promise<string | undefined>,
): Promise<boolean> {
  if (TEMPLATE.test(path)) return false;
  return SECRET.test(path) || SECRET_FOLDER.test(path) ||
    EITHER.test(path) && SECRET_CONTENT.test(await read(path) ?? "");
}
