// Each exported type must mean to the reader what it means to the compiler.
import { z } from "zod3";
import { z as z4 } from "zod4";

export interface User { id: number; name?: string; role: "admin" | "guest"; tags: readonly string[] | null }
export interface Admin extends User { role: "admin"; level: 1 | 2 }
export interface Merged { a: string }
export interface Merged { b?: number }
interface Tree<T = string> { value: T; children: Tree<T>[]; parent?: this }
export type Texts = Tree;
export type Numbers = Tree<number>;
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export interface List extends Array<User> {}
export interface Self { id: string; copy: Self["id"]; draft?: Partial<Self> }
type Maybe<T> = T | undefined;
export type Absent = { a: Maybe<string>; b: string | undefined; c?: never; d: void | 1; e: unknown };
export type Regrouped = { a: 1 } & { b: 2 } | readonly string[] | null;

export const enum Level { Low, Mid = 5, High, Both = Mid | 8 }
export enum Mode { Fast = "fast", "very-slow" = "slow" }
export type Fast = Mode.Fast;
export type ModeNames = keyof typeof Mode;
export type ModeText = `${Mode}`;
export type ByMode = Record<Mode, number>;
export type Computed = { [Mode.Fast]: 1; ["a-b"]: 2; 3: 3; [KEY]: 4; [BRAND]: 5; [Symbol.iterator]: 6 };

const KEY = "key";
const BRAND = Symbol("brand");
const ROLES = ["user", "tool"] as const;
const MORE = [...ROLES, "system", KEY, -1] as const;
const LOOSE = ["a", KEY, 1];
const TYPED: readonly ("a" | "b")[] = ["a"];
const SATISFIED = ["a", "b"] satisfies ("a" | "b" | "c")[];
const TABLE = { one: "1", two: { deep: true }, [KEY]: `x${KEY}` } as const satisfies object;
const SETTINGS = { retries: 3, mode: Mode.Fast, name: "x" as const, ...{ on: true }, list: [1] };
const FROZEN = Object.freeze({ A: "a", B: 2 });
const VALUES = Object.values(TABLE);
const PROVIDERS = <const>[{ id: "p" }, { id: "q", beta: true }];
const { one, two: { deep } } = TABLE;
function exact<const T>(value: T): T { return value; }
const named = <T extends Record<string, "a" | "b">>(value: T) => value;
const EXACT = exact(["x", { y: 1 }]), NAMED = named({ first: "a" });
export type Echoed = [typeof EXACT, typeof NAMED];
let changing = "now";
export type Role = (typeof ROLES)[number];
export type More = typeof MORE[number];
export type First = typeof MORE[0] | typeof MORE["length"];
export type Loose = typeof LOOSE;
export type Typed = typeof TYPED[number];
export type Satisfied = typeof SATISFIED[number];
export type Table = typeof TABLE;
export type TableValues = (typeof TABLE)[keyof typeof TABLE];
export type Settings = typeof SETTINGS;
export type Frozen = typeof FROZEN;
export type Values = typeof VALUES[number];
export type Provider = typeof PROVIDERS[number]["id"];
export type Taken = [typeof one, typeof deep, typeof changing, typeof TABLE.two.deep, typeof KEY];

type Action = { type: "wait"; ms?: number; id: 1 } | { type: "click"; on: string; id: 2 } | { type: "x" | "y"; id?: 3 };
export type Wait = Extract<Action, { type: "wait" }>;
export type NotWait = Exclude<Action, { type: "wait" }>;
export type Narrowed = Action & { type: "click" };
export type CommonKeys = keyof Action;
export type OmitUnion = Omit<Action, "type">;
export type PartialUnion = Partial<Action>;
export type Picked = Pick<User, "id" | "name">;
export type Needed = Required<{ a?: string | undefined; b: 1 | undefined; c?: null }>;
export type Present = NonNullable<User["tags"] | User["name"]>;
export type Flags = Partial<Record<Role, boolean>>;
export type Counts = Record<string, number> & { total: number };
export type Nothing = Record<string, never>;
export type NoTrue = Exclude<boolean | null, true>;
export type PartialTuple = Partial<[1, 2]>;
export type Row = [id: number, name?: string, ...rest: boolean[]];
export type Joined = [...typeof ROLES, 1?];

type DeepPartial<T> = T extends (infer U)[] ? DeepPartial<U>[] : T extends object ? { [K in keyof T]?: DeepPartial<T[K]> } : T;
type Simplify<T> = { [K in keyof T]: T[K] } & {};
type MyPick<T, K extends keyof T> = { [P in K]: T[P] };
type OmitEach<T, K extends PropertyKey> = T extends unknown ? Omit<T, K> : never;
type OptionalKeys<T> = { [K in keyof T]-?: {} extends Pick<T, K> ? K : never }[keyof T];
type Camel<S> = S extends `${infer A}_${infer B}` ? `${A}${Capitalize<Camel<B> & string>}` : S;
type AtLeastOne<T, K extends keyof T = keyof T> = K extends unknown ? Required<Pick<T, K>> & Omit<T, K> : never;
type Tail<T> = T extends readonly [unknown, ...infer R] ? R : never;
type IsNever<T> = [T] extends [never] ? true : false;
export type Patch = DeepPartial<Numbers>;
export type Flat = Simplify<Picked & { extra: Date }>;
export type Mine = MyPick<User, "name" | "role">;
export type Each = OmitEach<Action, "id">;
export type Optionals = OptionalKeys<User>;
export type Renamed = { [K in keyof { a_b_c: 1; d?: 2 } as Camel<K>]: K };
export type OnlyText = { [K in keyof Admin as Admin[K] extends string ? K : never]: Admin[K] };
export type Either = AtLeastOne<{ a?: 1; b?: 2 }>;
export type Events = { [K in Role]: { kind: K } }[Role];
export type Rest = Tail<typeof MORE>;
export type Checks = [IsNever<never>, IsNever<1>, any extends 1 ? "a" : "b", Date extends object ? 1 : 0];
export type Unwrapped = Awaited<ReturnType<typeof load>> | Parameters<typeof load>[1];
export type Inferred = Tree<1> extends Tree<infer V> ? V : never;
export type Promised = Promise<1> extends Promise<infer V> ? V : never;
export type Grid = `${"a" | "b"}-${1 | true}` | Uppercase<Role>;
export type Prefixed = Extract<"on:a" | "off:b", `on:${string}`>;
export type Branded = { id: string & { __brand: "id" }; n: number & { [BRAND]: 1 }; s: "a" | (string & {}) };
export type NotJson = { f(): void; g: () => 1; n: bigint; m: Map<1, 2>; s: Set<1>; d: Date; o: object };
declare function load(id: string, options?: { fresh: boolean }): Promise<Picked>;

class Base<T> { id!: T; protected secret = 1; static count = 0 }
export class Dto extends Base<string> {
  #own = 1;
  size = 10;
  readonly kind = "dto";
  note?: string | null;
  constructor(public name: string, private key: string, readonly age?: number, plain?: 1) { super(); }
  get label() { return this.name; }
  save() {}
}

namespace Outer.Inner { export type Leaf = { at: Shared }; type Shared = 1 }
namespace Outer { export interface Box { leaf: Inner.Leaf } export const NAMES = ["n"] as const }
import Short = Outer.Inner;
declare global { interface Everywhere { g: 1 } }
export type Spaces = [Outer.Box, Short.Leaf, typeof Outer.NAMES[number], Everywhere];

export type Parsed = Awkward;
interface Awkward<out T = 1> {
  first: string
  in_stock: boolean
  in?: T
  abstract?: string
  "quo\u0074ed": "caf\xe9" | '\ud83d\ude00' | 0x10 | 1_000 | -1.50
  own: import("./constructs").User[]
  keys: keyof import("./constructs").Merged
}

function tidy(text: string): string { return text; }
const make = (id: string, size?: number) => ({ id, size, open: !size, kind: "made" as const });
export type Made = ReturnType<typeof make>;
const Job = z.object({
  mode: z.nativeEnum(Mode).default(Mode.Fast),
  parent: z.string().nullish().transform((v) => v ?? undefined),
  source: z.enum(["a", "b"]).optional().transform((v) => v || null),
  tags: z.string().array().transform((tags) => tags.map(tidy)).optional(),
  words: z.string().transform((v) => v.split(",").map((word) => word.trim())),
  on: z.string().default("0").transform((v) => v === "1"),
  size: z.string().transform(Number).refine((n) => n > 0),
  at: z.string().optional().transform((v) => v?.trim()),
  code: z.string().optional().transform((v) => (v ? v.toUpperCase() : "none")),
  kept: z.enum(["a", "b"]).nullish().transform((v) => (v === undefined ? "c" : v)),
  level: z.number().transform((n) => (n > 1 ? "high" : "low")),
  stated: z.number().transform((n): User["role"] => { if (n) return "admin"; return "guest"; }),
  map: z.record(z.string(), z.number().transform(String)),
});
const Task = z4.object({ id: z4.string().brand("Id"), tries: z4.int().default(1).transform((n) => n * 2) });
const Stated: z.ZodType<Merged> = z.object({ a: z.string() });
export type Jobs = [z.input<typeof Job>, z.infer<typeof Job>, keyof typeof Job.shape, z.infer<typeof Stated>];
export type Tasks = [z4.input<typeof Task>, z4.output<typeof Task>];
