import { run } from "../../process/run.ts";
import { isOnPath, type Project, type Proposal } from "./project.ts";

export async function cargo(project: Project): Promise<Proposal> {
  if (!project.needs("cargo")) return {};
  const manifest = project.text("Cargo.toml");
  const all = /^\[workspace[\].]/m.test(manifest) ? " --workspace" : "";
  const files = ["*.rs", "*.toml", "Cargo.lock"];
  // On its own, rustfmt does not read the edition from Cargo.toml.
  const members = project.files.filter((path) => path.endsWith("/Cargo.toml"));
  const edition = /^edition\s*=\s*["'](\d{4})/m.exec(project.text("Cargo.toml", ...members))?.[1] ?? "2015";
  return {
    checks: [
      { name: "types", run: `cargo check${all} --all-targets`, files },
      await hasComponent("cargo-clippy", project) && { name: "lint", run: `cargo clippy${all} --all-targets`, files },
      { name: "test", run: `cargo test${all}` },
    ],
    format: await hasComponent("rustfmt", project) && { run: `rustfmt --edition ${edition} {files}`, files: "*.rs" },
  };
}

/** Rustup puts a stand-in on PATH for a component that it has not installed. The project's own settings are not read. */
async function hasComponent(program: string, project: Project): Promise<boolean> {
  if (!project.needs(program)) return false;
  return (await run([program, "--version"])).code === 0 ||
    project.omit(`${program}: it is not installed for this toolchain`);
}

export function go(project: Project): Proposal {
  if (!project.needs("go")) return {};
  const files = ["*.go", "go.mod", "go.sum"];
  const usesGolangci = project.hasFile(/^\.golangci\.\w+$/) && isOnPath("golangci-lint");
  const fixes = /\bfix"?\s*[:=]\s*true/.test(
    project.text(...project.files.filter((path) => /^\.golangci\./.test(path))),
  );
  return {
    checks: [
      // Without -o, a lone main package would leave its program in the work tree.
      { name: "types", run: "go build -o /dev/null ./...", files },
      { name: "lint", run: usesGolangci ? `golangci-lint run${fixes ? " --fix=false" : ""}` : "go vet ./...", files },
      { name: "test", run: "go test ./..." },
    ],
    format: project.needs("gofmt") && { run: "gofmt -w {files}", files: "*.go" },
  };
}
