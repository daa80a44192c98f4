"""The five papers' published figures beside ours."""
