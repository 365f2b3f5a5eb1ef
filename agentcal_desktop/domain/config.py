"""The engine's settings and their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Config:
    max_concurrent_agents: int = 3
    min_free_memory_mb: int = 1024
    agent_memory_mb: int = 1024  # reserved for each agent until it has grown that far
    paused: bool = False
    timeout_seconds: int = 4 * 3600
    stall_seconds: int = 15 * 60
    retry_backoff_seconds: int = 5  # before the first retry; three times longer before each next
    port: int = 3100
