"""An ARD registry on a production stack. See README.md."""
