"""Changes to repositories, made in throwaway worktrees and a sandbox."""
