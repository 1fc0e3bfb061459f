"""The tarball and the wheels. docs/distribution.md says what they hold, and why."""
