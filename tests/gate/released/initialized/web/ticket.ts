export interface Ticket {
  id: string;
  title: string;
  priority: "low" | "normal" | "high";
  assignee: string;
  closed: boolean;
}

export type Channel = "mail" | "phone" | "chat" | "counter";
