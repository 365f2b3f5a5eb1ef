"""The engine: asyncio, no Qt."""
