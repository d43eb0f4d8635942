"""Running Python in a sandbox: its image, the guest that loads the code, and the wire."""
