export { type ReviewTarget as Subject, UNKNOWABLE } from "./target.ts";
