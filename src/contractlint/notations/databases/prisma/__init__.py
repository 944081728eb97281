"""Prisma: its schema files, and the types and queries of the client that is generated from them."""
