export interface Parcel {
  speed: "slow" | "fast" | "overnight";
  grams: number;
  note: string | null;
  code: string | number;
  owner?: string;
  tries?: number;
  fragile: boolean;
}

export interface Receipt {
  total: bigint;
}
