"""Readers of users' lock files: pinned requirements, uv.lock, poetry.lock, pylock.toml, pixi.lock and conda's lists."""
