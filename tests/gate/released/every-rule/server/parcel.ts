import { z } from "zod";

export const parcel = z.object({
  speed: z.enum(["slow", "fast"]),
  grams: z.number().min(1).max(900),
  note: z.string(),
  code: z.string(),
  owner: z.string(),
  tries: z.number().default(3),
});

export const retries = z.object({ count: z.number().min(1).default(0) });
