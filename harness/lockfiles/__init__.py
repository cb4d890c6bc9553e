"""Readers of users' lock files: pinned requirements, uv.lock, poetry.lock and pylock.toml."""
