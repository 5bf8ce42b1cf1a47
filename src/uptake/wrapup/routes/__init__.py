"""Where an approved lesson goes: `planning` decides, `writing` does it, and `removing` takes it back."""
