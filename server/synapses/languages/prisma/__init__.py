"""Prisma schemas, whose models are the types of the generated client."""
