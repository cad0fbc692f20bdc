"""Networks, bundled weights and their cards."""
