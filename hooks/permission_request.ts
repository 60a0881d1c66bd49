import { runHook } from "../module/engine/hook.ts";
import { onPermission } from "../module/engine/on_permission.ts";

await runHook("PermissionRequest", onPermission);
