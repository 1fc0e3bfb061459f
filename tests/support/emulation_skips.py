"""The end-to-end tests that cannot run under wine or qemu, by their reason."""

SKIPS = {"windows": {}, "aarch64": {}}
